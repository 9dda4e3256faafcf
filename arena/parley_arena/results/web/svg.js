/** Any part of the page as plain SVG, with its colours written out, so that a paper's tools can read it. */

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 8;
const FONT = ["font-family", "font-size", "font-weight"];
const SHAPE = ["stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity", "paint-order"];

/** @param {Element} root */
export function svgOf(root) {
  const { x, y, width, height } = root.getBoundingClientRect();
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN };
  const corner = { x: x - MARGIN, y: y - MARGIN };
  const svg = shape("svg", { ...size, viewBox: `${corner.x} ${corner.y} ${size.width} ${size.height}` });
  const ground = getComputedStyle(root.closest(".card") ?? document.body).backgroundColor;
  svg.append(shape("rect", { ...corner, ...size, ...paint("fill", ground) }), ...shapesOf(root));
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

/**
 * @param {Node} node
 * @returns {Generator<Element>}
 */
function* shapesOf(node) {
  if (node instanceof Text) yield* linesOf(node);
  if (!(node instanceof Element) || node.matches("nav, .field") || !node.checkVisibility()) return;
  const { x, y, width, height } = node.getBoundingClientRect();
  const box = { x, y, width, height };
  if (node instanceof SVGElement) return yield withAttributes(restyled(node), box);
  if (node instanceof HTMLCanvasElement)
    return yield shape("image", { ...box, href: node.toDataURL(), "image-rendering": "pixelated" });
  yield* backgroundOf(getComputedStyle(node), box);
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(node, pseudo);
    if (style.content === "none" || style.position !== "absolute") continue;
    // An interval's bar and its mean, which are centred on their line.
    const [left, across, high] = [style.left, style.width, style.height].map(Number.parseFloat);
    yield* backgroundOf(style, { x: x + left, y: y + (height - high) / 2, width: across, height: high });
  }
  for (const child of node.childNodes) yield* shapesOf(child);
}

/** @type {(style: CSSStyleDeclaration, box: Record<string, number>) => Generator<Element>} */
function* backgroundOf(style, box) {
  const rx = Math.min(Number.parseFloat(style.borderRadius) || 0, box.height / 2);
  const fill = paint("fill", style.backgroundColor);
  if (fill.fill !== "none") yield shape("rect", { ...box, rx, ...fill });
  const [from, to] = style.backgroundImage.match(/(?:color|rgba?)\([^)]*\)/g) ?? [];
  if (!from || !to) return;
  if (from === to)
    return yield shape("rect", { ...box, y: box.y + box.height / 2, height: 1, ...paint("fill", from) });
  const scale = shape("linearGradient", { id: "scale" });
  scale.append(
    ...[from, to].map((colour, offset) =>
      shape("stop", { offset, "stop-color": paint("fill", colour).fill }),
    ),
  );
  yield* [scale, shape("rect", { ...box, rx, fill: "url(#scale)" })];
}

/** @param {Text} node */
function* linesOf(node) {
  const [range, style] = [new Range(), getComputedStyle(node.parentElement ?? document.body)];
  /** @type {Map<number, {x: number, right: number, text: string}>} */
  const lines = new Map();
  for (const { segment, index } of new Intl.Segmenter().segment(node.data)) {
    range.setStart(node, index);
    range.setEnd(node, index + segment.length);
    const { x, right, bottom, width, height } = range.getBoundingClientRect();
    const baseline = Math.round(bottom - height * 0.2);
    const line = lines.get(baseline) ?? { x, right, text: "" };
    const text = line.text + segment;
    if (width && segment.trim())
      lines.set(baseline, { x: Math.min(x, line.x), right: Math.max(right, line.right), text });
    else if (width) line.text = text;
  }
  for (const [y, { x, right, text }] of lines) {
    // A reader without the page's font gets text of the same width.
    const place = { x, y, textLength: right - x, lengthAdjust: "spacingAndGlyphs" };
    const written = shape("text", { ...place, ...paint("fill", style.color), ...picked(style, FONT) });
    written.textContent = style.textTransform === "uppercase" ? text.trim().toUpperCase() : text.trim();
    yield written;
  }
}

/** @param {Element} original */
function restyled(original) {
  const copy = /** @type {Element} */ (original.cloneNode(true));
  const copies = [copy, ...copy.querySelectorAll("*")];
  [original, ...original.querySelectorAll("*")].forEach((element, i) => {
    const style = getComputedStyle(element);
    const look = { ...paint("fill", style.fill), ...paint("stroke", style.stroke) };
    withAttributes(copies[i], {
      ...look,
      ...picked(style, element.matches("text") ? FONT : SHAPE),
    }).removeAttribute("class");
  });
  return copy;
}

/** @type {(style: CSSStyleDeclaration, names: string[]) => Record<string, string>} */
const picked = (style, names) =>
  Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));

const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/**
 * Drawing programs don't know CSS's newer ways to write a colour.
 * @type {(property: string, colour: string) => Record<string, string | number>}
 */
function paint(property, colour) {
  if (!pixel || colour === "none") return { [property]: "none" };
  pixel.reset();
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return {
    [property]: alpha ? `rgb(${red},${green},${blue})` : "none",
    [`${property}-opacity`]: alpha / 255,
  };
}

/** @type {(name: string, attributes: Record<string, string | number>) => Element} */
const shape = (name, attributes) => withAttributes(document.createElementNS(SVG, name), attributes);

/** @type {(element: Element, attributes: Record<string, string | number>) => Element} */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
