import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Image } from '@weir/agents/events';
import { Fold, formatBytes } from '../../ui';

const LONGEST_SIDE_PX = 2000;

/** Folded, because a small file can take much memory to decode. */
export function InlineImage({ image }: { image: Image }): ReactNode {
  const size = formatBytes(Math.floor(image.base64.length * 0.75));
  return (
    <Fold
      summary={
        <>
          <b>Image</b>{' '}
          <span className="muted">
            {image.type}, {size}
          </span>
        </>
      }
    >
      {() => <Picture image={image} />}
    </Fold>
  );
}

/** Drawn from its bytes, so that no part of a transcript ever becomes a URL. */
function Picture({ image }: { image: Image }): ReactNode {
  const ref = useRef<HTMLCanvasElement>(null);
  const [state, setState] = useState<'drawing' | 'drawn' | 'broken'>('drawing');
  useEffect(() => {
    draw(image, ref.current!).then(
      () => setState('drawn'),
      () => setState('broken'),
    );
  }, [image]);
  return (
    <>
      {state === 'broken' && <p className="muted">These bytes are not an image that can be shown.</p>}
      <canvas
        ref={ref}
        role="img"
        aria-label="An image in the transcript"
        aria-busy={state === 'drawing'}
        hidden={state !== 'drawn'}
      />
    </>
  );
}

async function draw({ type, base64 }: Image, canvas: HTMLCanvasElement): Promise<void> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  const bitmap = await createImageBitmap(new Blob([bytes], { type }));
  const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(bitmap.width, bitmap.height));
  canvas.width = Math.ceil(bitmap.width * scale);
  canvas.height = Math.ceil(bitmap.height * scale);
  canvas.getContext('2d')!.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
}
