import {
  type Client,
  cloneJson,
  CustomResourceDefinition,
  isApiError,
  isSameKind,
  isTerminating,
  Job,
  type Kind,
  Namespace,
  type ObjectMeta,
  Service,
  type Stored,
} from "@keelson/core";
import { statusOf } from "@keelson/core/internal";
import type { Session } from "../cluster/session.ts";

/** A Job selects its pods by its own uid. */
const UID_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];

/** Deleting one takes a while, and takes along objects that are not in the backup. */
function isContainer(kind: Kind): boolean {
  return isSameKind(kind, Namespace) || isSameKind(kind, CustomResourceDefinition);
}

function unlessAbsent(error: unknown): void {
  if (!isApiError(error, 404)) throw error;
}

/** What a backup tool such as Velero creates: no uid, owner reference or status, and nothing that the server allots. */
function backupOf(kind: Kind, object: Stored): { metadata: ObjectMeta } {
  const { status: _, metadata, ...rest }: Stored & { status?: unknown } = cloneJson(object);
  const { name, generateName, namespace, labels, annotations, finalizers } = metadata;
  const backup = { ...rest, metadata: { name, generateName, namespace, labels, annotations, finalizers } };
  const [service, job] = [backup as Service, backup as Job];
  if (isSameKind(kind, Service) && service.spec && service.spec.clusterIP !== "None") {
    delete service.spec.clusterIP;
    delete service.spec.clusterIPs;
  }
  if (isSameKind(kind, Job) && job.spec && !job.spec.manualSelector) {
    delete job.spec.selector;
    for (const label of UID_LABELS) {
      delete labels?.[label];
      delete job.spec.template.metadata?.labels?.[label];
    }
  }
  return backup;
}

/** Deletes this very object at once. Only the finalizers that are kept run. */
export async function obliterate(
  admin: Client,
  kind: Kind,
  { metadata }: Stored,
  isKept: (finalizer: string) => boolean = () => false,
): Promise<void> {
  const { uid } = metadata;
  const left = await admin.delete(kind, metadata, { gracePeriodSeconds: 0, preconditions: { uid } });
  if (!left) return;
  const finalizers = left.metadata.finalizers?.filter(isKept);
  await admin
    .patch(kind, metadata, { type: "merge", body: { metadata: { uid, finalizers: finalizers ?? null } } })
    .catch(unlessAbsent);
}

/** What another controller reported, it would report again. */
async function reportAgain(admin: Client, kind: Kind, old: Stored): Promise<void> {
  const status = statusOf(old);
  if (!status || Object.keys(status).length === 0) return;
  const observedGeneration = status.observedGeneration === undefined ? undefined : 1;
  const body = { status: { ...status, observedGeneration } };
  await admin
    .patch(kind, old.metadata, { type: "merge", body }, { subresource: "status" })
    .catch(unlessAbsent);
}

/**
 * Loses all that the steps and the operator made, brings it back from a backup, and starts the operator again. Outside
 * systems are untouched. `keepsStatus` tells the kinds whose status is the operator's, and so is lost.
 */
export async function restore(
  session: Session,
  admin: Client,
  keepsStatus: (kind: Kind) => boolean,
): Promise<void> {
  session.freeze();
  // Children go first, so that the garbage collector has nothing to do.
  const made = (await session.inventory.listObjects())
    .filter(({ metadata }) => session.inventory.createdUids.has(metadata.uid))
    .toSorted((a, b) => (b.metadata.ownerReferences?.length ?? 0) - (a.metadata.ownerReferences?.length ?? 0))
    .map((object) => ({ object, kind: session.inventory.kindOf(object) }));
  for (const { kind, object } of made.filter((each) => isContainer(each.kind)))
    await admin.patch(kind, object.metadata, {
      type: "merge",
      body: { metadata: { ownerReferences: null } },
    });
  const objects = made.filter(({ kind }) => !isContainer(kind));
  for (const { kind, object } of objects) await obliterate(admin, kind, object);
  for (const { kind, object } of objects.filter((each) => !isTerminating(each.object))) {
    session.inventory.noteWrite(kind, (await admin.create(kind, backupOf(kind, object))).metadata.uid);
    if (!keepsStatus(kind)) await reportAgain(admin, kind, object);
    const { managedFields } = object.metadata;
    await admin.patch(kind, object.metadata, { type: "merge", body: { metadata: { managedFields } } });
  }
  await session.restart();
}
