const WRITERS = 8;

/** Runs an action for each index, a few at a time. */
export async function times(count: number, action: (index: number) => Promise<unknown>): Promise<void> {
  const indexes = Array.from({ length: count }).keys();
  const writer = async (): Promise<void> => {
    for (const index of indexes) await action(index);
  };
  await Promise.all(Array.from({ length: WRITERS }, writer));
}
