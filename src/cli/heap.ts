/** A command that streams keeps nothing, so V8 need not grow its heap as it otherwise would. */
export async function keepHeapSmall(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=20');
}
