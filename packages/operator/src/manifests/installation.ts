/** One deployment of an operator, with every default filled in and checked. */
export interface Installation {
  name: string;
  namespace: string;
  image: string;
  /** Empty means the whole cluster. */
  watchNamespaces: readonly string[];
  labels: Record<string, string>;
}
