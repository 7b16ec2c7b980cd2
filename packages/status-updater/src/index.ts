export { type StatusUpdate, updateStatus, type UpdateStatusOptions } from "./update-status.ts";
