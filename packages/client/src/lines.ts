/** Returns a function that takes the next chunk of text and gives the non-blank lines that it completes. */
export function lineSplitter(): (chunk: string) => string[] {
  let unfinished = "";
  return (chunk) => {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    return lines.filter((line) => line.trim() !== "");
  };
}
