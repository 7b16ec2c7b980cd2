import { isApiError, keyOf, type ObjectRef, type Stored, type WatchEvent } from "@keelson/operator";
import { nameSelector, type PreparedSource } from "../plan/index.ts";
import type { OpenWatch, WatchOpener } from "./watches.ts";

/** Each watch is a request held open, so past this many one wider watch serves the rest. */
const MOST_NAMED_WATCHES = 8;

interface Dependency {
  readonly ref: ObjectRef;
  /** By target: the version that it last read. */
  readonly readers: Map<string, string | undefined>;
  /** Absent where the wide watch covers it. */
  watch?: OpenWatch;
  /** Shared by the targets that ask while it is under way and nothing has changed. */
  reading?: Promise<Stored | undefined>;
}

export interface SourceTrackerOptions {
  source: PreparedSource;
  open: WatchOpener;
  get: (ref: ObjectRef) => Promise<Stored | undefined>;
  onChange: (target: string, event: WatchEvent) => void;
  onHealth: () => void;
}

function literal(template: string | undefined): string | undefined {
  return template?.includes("{{") ? undefined : template;
}

/** Follows the objects that one source reference resolves to, and tells which targets a change concerns. */
export class SourceTracker {
  readonly #options: SourceTrackerOptions;
  readonly #dependencies = new Map<string, Dependency>();
  readonly #byTarget = new Map<string, Dependency>();
  #wide: OpenWatch | undefined;
  #isWideRefused = false;

  constructor(options: SourceTrackerOptions) {
    this.#options = options;
  }

  get problem(): unknown {
    const watches = [this.#wide, ...this.#dependencies.values().map(({ watch }) => watch)];
    return watches.find((watch) => watch?.problem !== undefined)?.problem;
  }

  /** The dependency is recorded before the read, so no change falls between the two. */
  async read(target: string, ref: ObjectRef): Promise<Stored | undefined> {
    const key = keyOf(ref);
    if (this.#byTarget.get(target) !== this.#dependencies.get(key)) this.forget(target);
    const dependency = this.#dependencies.get(key) ?? this.#follow(ref);
    this.#byTarget.set(target, dependency);
    dependency.readers.set(target, undefined);
    const reading = (dependency.reading ??= this.#options.get(ref));
    try {
      const object = await reading;
      if (dependency.readers.has(target)) dependency.readers.set(target, object?.metadata.resourceVersion);
      return object;
    } finally {
      if (dependency.reading === reading) dependency.reading = undefined;
    }
  }

  forget(target: string): void {
    const dependency = this.#byTarget.get(target);
    this.#byTarget.delete(target);
    if (!dependency?.readers.delete(target) || dependency.readers.size > 0) return;
    dependency.watch?.close();
    this.#dependencies.delete(keyOf(dependency.ref));
    if (this.#dependencies.size > 0) return;
    this.#wide?.close();
    this.#wide = undefined;
  }

  #follow(ref: ObjectRef): Dependency {
    const dependency: Dependency = { ref, readers: new Map() };
    this.#dependencies.set(keyOf(ref), dependency);
    if (!this.#options.source.kind.verbs.includes("watch")) return dependency;
    if (this.#isWideRefused || this.#dependencies.size <= MOST_NAMED_WATCHES) this.#watchByName(dependency);
    else this.#wide ??= this.#watchWide();
    return dependency;
  }

  #watchByName(dependency: Dependency): void {
    const { open, source, onHealth } = this.#options;
    const { namespace, name } = dependency.ref;
    const onEvent = (event: WatchEvent): void => this.#onEvent(dependency, event);
    dependency.watch ??= open(
      source.kind,
      { namespace, fieldSelector: nameSelector(name) },
      { onEvent, onHealth },
    );
  }

  #watchWide(): OpenWatch {
    const { open, source, onHealth } = this.#options;
    const scope = {
      namespace: literal(source.ref.namespace),
      fieldSelector: nameSelector(literal(source.ref.name)),
    };
    return open(source.kind, scope, {
      onEvent: (event) => {
        const dependency = this.#dependencies.get(keyOf(event.object.metadata));
        if (dependency && !dependency.watch) this.#onEvent(dependency, event);
      },
      onHealth: (error) => {
        // Deferred, since a shared watch reports its refusal before `open` has returned.
        if (isApiError(error, 403)) queueMicrotask(() => this.#narrow());
        onHealth();
      },
    });
  }

  /** An account with Roles alone may still watch each object in its own namespace. */
  #narrow(): void {
    this.#isWideRefused = true;
    this.#wide?.close();
    this.#wide = undefined;
    for (const dependency of this.#dependencies.values()) this.#watchByName(dependency);
  }

  #onEvent(dependency: Dependency, event: WatchEvent): void {
    dependency.reading = undefined;
    if (event.type === "deleted") return;
    for (const [target, version] of dependency.readers) {
      if (version !== event.object.metadata.resourceVersion) this.#options.onChange(target, event);
    }
  }
}
