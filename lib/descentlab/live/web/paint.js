// Paints what picture/primitives.py lists. As in Matplotlib, y points up.

const MOVE = 1, QUADRATIC = 3, CUBIC = 4, CLOSE = 79;
const FONT = "-apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif";

const ownBuffer = (view) => view?.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
const floats = (data, [offset, length]) => new Float32Array(data, offset, length);
const bytes = (data, [offset, length]) => new Uint8ClampedArray(data, offset, length);

function outline(mark, data) {
  const xy = floats(data, mark.xy), codes = mark.codes && bytes(data, mark.codes);
  const path = new Path2D();
  let lifted = true;
  for (let i = 0; i < xy.length; i += 2) {
    const code = codes?.[i / 2];
    if (code === CLOSE) path.closePath();
    else if (!Number.isFinite(xy[i] + xy[i + 1])) lifted = true;
    else if (lifted || code === MOVE) { path.moveTo(xy[i], xy[i + 1]); lifted = false; }
    else if (code === QUADRATIC) { path.quadraticCurveTo(...xy.subarray(i, i + 4)); i += 2; }
    else if (code === CUBIC) { path.bezierCurveTo(...xy.subarray(i, i + 6)); i += 4; }
    else path.lineTo(xy[i], xy[i + 1]);
  }
  return path;
}

function ink(pen, mark, path) {
  if (mark.fill) pen.fill(path);
  if (mark.stroke) pen.stroke(path);
}

const PAINTERS = {
  path: (pen, mark, data) => ink(pen, mark, outline(mark, data)),

  stamps(pen, mark, data) {
    const stamp = outline(mark, data), at = floats(data, mark.at);
    let x = 0, y = 0;
    for (let i = 0; i < at.length; i += 2) {
      // A converged path piles its points on one pixel: stamp that once.
      if (!(Math.abs(at[i] - x) + Math.abs(at[i + 1] - y) > 0.5)) continue;
      pen.translate(at[i] - x, at[i + 1] - y);
      [x, y] = [at[i], at[i + 1]];
      ink(pen, mark, stamp);
    }
  },

  tiles(pen, mark, data) {
    const xy = floats(data, mark.xy), colors = bytes(data, mark.colors);
    let i = 0;
    pen.lineWidth = 0.6; // closes the hairline between neighbours
    for (let tile = 0; i < xy.length; tile++) {
      const [r, g, b, a] = colors.subarray(4 * tile);
      pen.fillStyle = pen.strokeStyle = `rgba(${r},${g},${b},${a / 255})`;
      pen.beginPath();
      for (const end = i + 2 * mark.corners; i < end; i += 2) pen.lineTo(xy[i], xy[i + 1]);
      pen.closePath();
      pen.fill();
      pen.stroke();
    }
  },

  image(pen, { pixels, shape, corners: [x0, y0, x1, y1] }, data) {
    const image = new OffscreenCanvas(...shape);
    image.getContext("2d").putImageData(new ImageData(bytes(data, pixels), ...shape), 0, 0);
    pen.imageSmoothingEnabled = shape[0] > Math.abs(x1 - x0); // enlarged cells stay square
    pen.transform(x1 - x0, 0, 0, y1 - y0, x0, y0);
    pen.drawImage(image, 0, 0, 1, 1);
  },

  text(pen, { text, x, y, angle, align, drop, room, size, bold, halo, fill }) {
    pen.translate(x, y);
    pen.rotate((angle * Math.PI) / 180);
    pen.scale(1, -1);
    pen.font = `${bold ? 600 : 400} ${size}px ${FONT}`;
    pen.textAlign = align;
    if (halo) {
      Object.assign(pen, { strokeStyle: "white", lineWidth: 4.5 });
      pen.strokeText(text, 0, drop, room);
    }
    pen.fillStyle = fill;
    pen.fillText(text, 0, drop, room);
  },
};

// `below` is room under the picture, for the notes of a still one.
function paint(canvas, [width, height], layers, below = 0) {
  const pen = canvas.getContext("2d");
  pen.reset();
  const across = canvas.width / width, up = canvas.height / (height + below);
  pen.setTransform(across, 0, 0, -up, 0, up * height);
  // Clipping is much quicker at the edges of whole device pixels, which need no blending.
  const snapX = (x) => Math.round(x * across) / across;
  const snapY = (y) => height - Math.round((height - y) * up) / up;
  pen.lineJoin = "round";
  for (const { marks, data } of layers)
    for (const mark of marks) {
      pen.save();
      if (mark.clip) {
        const [left, bottom, right, top] = mark.clip.map((at, i) => (i % 2 ? snapY(at) : snapX(at)));
        pen.beginPath();
        pen.rect(left, bottom, right - left, top - bottom);
        pen.clip();
      }
      if (mark.alpha < 1) pen.globalAlpha = mark.alpha;
      if (mark.stroke) Object.assign(pen, { strokeStyle: mark.stroke, lineWidth: mark.width });
      if (mark.fill) pen.fillStyle = mark.fill;
      if (mark.dash?.length) pen.setLineDash(mark.dash);
      PAINTERS[mark.kind](pen, mark, data);
      pen.restore();
    }
}
