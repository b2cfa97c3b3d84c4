// PLACEHOLDER
export function RunCanvas(_props: { source: string; tool: string; steps: unknown[] }) {
  return null;
}
