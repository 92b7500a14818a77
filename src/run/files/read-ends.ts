import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** A file's text or, where it is over `maxBytes`, its head and tail, without ever holding the whole. */
export function readEnds(file: string, maxBytes: number): string {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const read = (position: number, length: number): string => {
      const buffer = Buffer.alloc(length);
      return new TextDecoder().decode(buffer.subarray(0, readSync(descriptor, buffer, 0, length, position)));
    };
    if (size <= maxBytes) return read(0, size);

    const half = Math.floor(maxBytes / 2) - 40;
    return `${read(0, half)}\n[… ${size - 2 * half} bytes left out …]\n${read(size - half, half)}`;
  } finally {
    closeSync(descriptor);
  }
}
