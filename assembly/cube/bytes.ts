// JavaScript fills and copies a memory that threads share an element at a time.

export function clearBytes(at: usize, bytes: usize): void {
  memory.fill(at, 0, bytes);
}

export function copyBytes(to: usize, from: usize, bytes: usize): void {
  memory.copy(to, from, bytes);
}
