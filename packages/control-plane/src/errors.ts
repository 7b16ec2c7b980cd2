export type ControlPlaneErrorCode =
  | "BinariesUnavailable"
  | "ChecksumMismatch"
  | "DirectoryUnusable"
  | "AddressUnusable"
  | "AlreadyRunning"
  | "PortInUse"
  | "StartFailed"
  | "Stopped";

/** The message's first line says what went wrong; a program's own output may follow it. */
export class ControlPlaneError extends Error {
  override readonly name = "ControlPlaneError";
  readonly code: ControlPlaneErrorCode;

  constructor(code: ControlPlaneErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
