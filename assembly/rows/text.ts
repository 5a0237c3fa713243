// The text of one page. `starts` has the address of each value of the column, and then the end of the last.

/**
 * Numbers a page's codes from 1, in place, and lists their old codes in `used`. It gives how many those are.
 * `numbers` has a zero for each code, and is left so.
 */
export function renumberPage(codes: usize, count: u32, numbers: usize, used: usize): u32 {
  let found: u32 = 0;
  for (let at = codes; at < codes + (count << 2); at += 4) {
    const code = load<u32>(at);
    if (code == 0) continue;
    const number = numbers + (code << 2);
    if (load<u32>(number) == 0) {
      store<u32>(used + (found << 2), code);
      store<u32>(number, ++found);
    }
    store<u32>(at, load<u32>(number));
  }
  for (let i: u32 = 0; i < found; i++) store<u32>(numbers + (load<u32>(used + (i << 2)) << 2), 0);
  return found;
}

/** Writes where each listed code's text will start, and gives the length of them all. */
export function measureText(starts: usize, used: usize, count: u32, offsets: usize): u32 {
  let end: u32 = 0;
  store<u32>(offsets, 0);
  for (let i: u32 = 0; i < count; i++) {
    const next = starts + (load<u32>(used + (i << 2)) << 2);
    end += load<u32>(next) - load<u32>(next - 4);
    store<u32>(offsets + (i << 2), end, 4);
  }
  return end;
}

export function copyText(starts: usize, used: usize, count: u32, out: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const next = starts + (load<u32>(used + (i << 2)) << 2);
    const from = load<usize>(next - 4);
    const length = load<usize>(next) - from;
    for (let done: usize = 0; done < length; done += 16) v128.store(out + done, v128.load(from + done));
    out += length;
  }
}
