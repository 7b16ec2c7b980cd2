// How `changeset version` words an entry. Its default adds commit hashes, which name whoever last moved the
// changeset and not the change, and one line of "Updated dependencies" for each changeset.
export default {
  getReleaseLine({ summary }: { summary: string }): string {
    return `- ${summary.replaceAll(/\n(?=.)/g, "\n  ")}`;
  },

  getDependencyReleaseLine(_changesets: unknown, updated: { name: string; newVersion: string }[]): string {
    const versions = updated.map(({ name, newVersion }) => `\`${name}\` ${newVersion}`).sort();
    return versions.length === 0 ? "" : `- Uses ${versions.join(", ")}.`;
  },
};
