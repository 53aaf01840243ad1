/** A frame with a window of 2 ** `windowLog` bytes, and one uncompressed block for each text. */
export function zstdFrame(windowLog: number, texts: string[]) {
  const blocks = texts.flatMap((text, at) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE(Buffer.byteLength(text) * 8 + Number(at === texts.length - 1), 0, 3);
    return [header, Buffer.from(text)];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) * 8]), ...blocks]);
}
