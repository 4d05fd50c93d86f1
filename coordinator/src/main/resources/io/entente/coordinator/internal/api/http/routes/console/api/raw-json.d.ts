// JSON's access to source text, which the browsers that the console needs have, and TypeScript does not know yet.

interface JSON {
  rawJSON(text: string): object;
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
}
