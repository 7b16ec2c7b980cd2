import {
  ApiError,
  type Client,
  type Clock,
  cloneJson,
  createMergePatch,
  isApiError,
  isTerminating,
  jsonEqual,
  type KubeObject,
  messageOf,
  type ObjectRef,
  type ObjectWrite,
  type Stored,
  Turns,
} from "@keelson/core";
import { bodyOf, formatTime, resourceOf, sendWrite, statusOf } from "@keelson/core/internal";
import type { OpenApiModels } from "@keelson/patch";
import { atVersion, idOf, type Overlay } from "./overlay.ts";
import { type Edit, isApply, predict } from "./predict.ts";
import type { UpcomingCrds } from "./upcoming-crds.ts";

/** The garbage collector removes these by itself. */
const PASSING_FINALIZERS = ["orphan", "foregroundDeletion"];

export interface DryWriterOptions {
  overlay: Overlay;
  upcoming: UpcomingCrds;
  models: OpenApiModels;
  clock: Clock;
  /** Hears why a write is taken for accepted though the server has not said so. */
  onUnchecked: (why: string) => void;
}

/** The object on the server, and as the plan's writes so far would leave it. */
interface States {
  before: Stored | undefined;
  current: Stored | undefined;
}

function refusal(
  { verb, kind, ref }: ObjectWrite,
  code: number,
  reason: string,
  serverMessage?: string,
): ApiError {
  const subject = { resource: resourceOf(kind), namespace: ref.namespace, objectName: ref.name };
  return new ApiError({ code, reason, serverMessage, verb: verb === "apply" ? "patch" : verb, ...subject });
}

function guardOf(write: Edit): string | undefined {
  return (bodyOf(write) as KubeObject).metadata?.resourceVersion;
}

/** An apply that is guarded by the first version of all can only create. */
function onlyCreates(write: Edit): boolean {
  return write.verb === "create" || (write.verb === "apply" && guardOf(write) === "1");
}

/** The running operator may change an object at any time, which is no reason to plan it again. */
function unguarded(write: Edit): Edit {
  if (onlyCreates(write) || !guardOf(write)) return write;
  if (write.verb !== "patch") return { ...write, body: atVersion(write.body, undefined) };
  return write.patch.type === "json"
    ? write
    : { ...write, patch: { ...write.patch, body: atVersion(write.patch.body, undefined) } };
}

function writablePart({ metadata, ...content }: Stored): KubeObject & { metadata: object } {
  const { managedFields: _fields, resourceVersion: _version, generation: _generation, ...kept } = metadata;
  const { deletionTimestamp: _deleted, deletionGracePeriodSeconds: _grace, ...rest } = kept;
  return { ...content, metadata: rest };
}

function withStatusOf(object: Stored, source: Stored | undefined): Stored {
  return Object.assign({ ...object }, { status: source && statusOf(source) });
}

/**
 * Answers a write as the server would after the plan's earlier ones, and notes the result in the overlay.
 *
 * Guarantees: it sends only reads and dry runs. An object's first write goes as it is. A server cannot dry-run on top
 * of a dry run, so a later one is worked out here, and the server is asked about their sum.
 */
export class DryWriter {
  readonly #options: DryWriterOptions;
  readonly #turns = new Turns();

  constructor(options: DryWriterOptions) {
    this.#options = options;
  }

  write(server: Client, write: ObjectWrite): Promise<Stored | undefined> {
    return this.#turns.take(idOf(write.kind, write.ref), async () =>
      cloneJson(await (write.verb === "delete" ? this.#delete(server, write) : this.#edit(server, write))),
    );
  }

  /** As the server has it, whatever the plan has written. */
  async read(server: Client, { kind, ref }: Pick<ObjectWrite, "kind" | "ref">): Promise<Stored | undefined> {
    const { upcoming } = this.#options;
    const served = upcoming.servedAs(kind);
    const found = served && ref.name ? await server.get(served, ref as ObjectRef) : undefined;
    return found && upcoming.show(kind, found);
  }

  async #statesOf(server: Client, write: ObjectWrite): Promise<States> {
    const known = this.#options.overlay.find(write.kind, write.ref);
    if (known) return { before: known.before, current: known.after };
    // The dry run of a create tells by itself whether the name is taken.
    const before = write.verb !== "delete" && onlyCreates(write) ? undefined : await this.read(server, write);
    return { before, current: before };
  }

  async #edit(server: Client, write: Edit): Promise<Stored | undefined> {
    const { overlay } = this.#options;
    const { kind, options } = write;
    const { before, current } = await this.#statesOf(server, write);
    const isWritten = overlay.find(kind, write.ref) !== undefined;
    const guard = guardOf(write);
    if (!current && write.verb !== "create" && !isApply(write)) throw refusal(write, 404, "NotFound");
    if (current && write.verb === "create") {
      // The server validates first.
      await this.#check(server, write, { before: undefined, current: undefined }, true);
      throw refusal(write, 409, "AlreadyExists");
    }
    if (isWritten && current && guard && guard !== current.metadata.resourceVersion)
      throw refusal(write, 409, "Conflict");
    const result =
      current && options.subresource === "status"
        ? withStatusOf(current, await this.#predict(write, current))
        : await this.#check(server, write, { before, current }, isWritten);
    const { name, namespace, finalizers } = result.metadata;
    const isSame =
      current && jsonEqual(cloneJson(atVersion(result, current.metadata.resourceVersion)), current);
    if (options.dryRun || isSame) return atVersion(result, current?.metadata.resourceVersion);
    const isGone = isTerminating(result) && !finalizers?.length;
    const written = { kind, ref: { name, namespace }, before, after: isGone ? undefined : cloneJson(result) };
    return overlay.record(current ? written : { ...written, sent: bodyOf(write) }) ?? result;
  }

  #predict(write: Edit, current: Stored | undefined): Promise<Stored> {
    const { models, clock } = this.#options;
    return predict(write, current, { models, now: formatTime(clock.now()) });
  }

  async #check(server: Client, write: Edit, states: States, isWritten: boolean): Promise<Stored> {
    const { upcoming, onUnchecked } = this.#options;
    const { kind, options } = write;
    // The installed CRD would drop a new field in silence.
    const dry = { ...options, dryRun: true, strict: options.strict || upcoming.has(kind) };
    let why = `the new CRD of ${kind.kind} is not installed yet`;
    try {
      if (upcoming.servedAs(kind) === kind) {
        const answer = isWritten
          ? await this.#checkSum(server, { ...write, options: dry } as Edit, states)
          : ((await sendWrite(server, { ...unguarded(write), options: dry } as Edit)) as Stored);
        return await upcoming.show(kind, answer);
      }
    } catch (error) {
      if (!isApiError(error) || error.isDenial) throw error;
      const missing = this.#plannedObjectIn(error);
      if (missing) why = `it needs ${missing}, which does not exist yet`;
      else if (!(error.blamesRequest && upcoming.has(kind))) throw error;
    }
    const result = await upcoming.show(kind, await this.#predict(write, states.current));
    try {
      await kind.validate?.(result);
    } catch (error) {
      throw refusal(write, 422, "Invalid", messageOf(error));
    }
    if (states.current) result.metadata.generation = (states.current.metadata.generation ?? 0) + 1;
    onUnchecked(`The server could not check a write, since ${why}`);
    return result;
  }

  async #checkSum(server: Client, write: Edit, { before, current }: States): Promise<Stored> {
    const { kind, options } = write;
    const wanted = await this.#predict(write, current);
    const { uid, managedFields, deletionTimestamp } = wanted.metadata;
    let answer: Stored;
    if (before?.metadata.uid === uid) {
      const body = createMergePatch(writablePart(before), writablePart(wanted)) as object;
      answer = await server.patch(kind, before.metadata, { type: "merge", body }, options);
    } else {
      answer = await server.create(kind, writablePart(wanted), options).catch((error: unknown) => {
        // Its namesake, which the plan has deleted, is met only after validation and admission.
        if (isApiError(error, 409)) return wanted;
        throw error;
      });
    }
    const result = { ...answer, metadata: { ...answer.metadata, uid, managedFields, deletionTimestamp } };
    return kind.hasStatus && current ? withStatusOf(result, current) : result;
  }

  /** The object that a refusal misses, if the plan creates it. */
  #plannedObjectIn({ serverMessage }: ApiError): string | undefined {
    const name = /"([^"]+)" not found/.exec(serverMessage)?.[1];
    const created = name && this.#options.overlay.kindCreatedAs(name);
    return created ? `${created.kind} ${name}` : undefined;
  }

  async #delete(server: Client, write: ObjectWrite & { verb: "delete" }): Promise<Stored | undefined> {
    const { overlay, upcoming, clock } = this.#options;
    const { kind, options } = write;
    const { before, current } = await this.#statesOf(server, write);
    if (!current) return undefined;
    const { name, namespace, uid, finalizers = [] } = current.metadata;
    if ((options.preconditions?.uid ?? uid) !== uid) throw refusal(write, 409, "Conflict");
    if (before?.metadata.uid === uid)
      await server.delete(upcoming.servedAs(kind) ?? kind, write.ref, {
        ...options,
        preconditions: { uid },
        dryRun: true,
      });
    const metadata = { deletionTimestamp: formatTime(clock.now()), ...current.metadata };
    const lingers = finalizers.some((finalizer) => !PASSING_FINALIZERS.includes(finalizer));
    const after = lingers ? { ...current, metadata } : undefined;
    if (options.dryRun) return after;
    const orphans = options.propagationPolicy === "Orphan";
    return overlay.record({ kind, ref: { name, namespace }, before, after, orphans });
  }
}
