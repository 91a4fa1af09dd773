// Where things are, for screenshots, and the marks that are drawn on them.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MARK_COLOURS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#bf360c', '#00695c'];
const MARK_HEIGHT = 14;

/**
 * The viewport and the whole page, in the coordinates of the document.
 * @param {boolean} bare the page ends where its scroll bars begin
 */
function extents(bare) {
    const pane = document.scrollingElement ?? document.documentElement;
    const [leastWidth, leastHeight] = bare && document.scrollingElement ? [0, 0] : [innerWidth, innerHeight];
    const width = Math.max(pane ? measure(pane, 'scrollWidth') : 0, leastWidth);
    const height = Math.max(pane ? measure(pane, 'scrollHeight') : 0, leastHeight);
    return {
        viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
        scale: devicePixelRatio,
        page: { x: 0, y: 0, width, height },
    };
}

/** The smallest box around the points. @param {{x: number, y: number}[]} points */
function boxAround(points) {
    const [x, y] = [Math.min(...points.map((each) => each.x)), Math.min(...points.map((each) => each.y))];
    return {
        x,
        y,
        width: Math.max(...points.map((each) => each.x)) - x,
        height: Math.max(...points.map((each) => each.y)) - y,
    };
}

/** @param {Box} box */
const cornersOf = ({ x, y, width, height }) =>
    [x, x + width].flatMap((left) => [y, y + height].map((top) => ({ x: left, y: top })));

/** @type {(a: Box, b: Box) => Box | null} */
const overlap = (a, b) => {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const width = Math.min(a.x + a.width, b.x + b.width) - x;
    const height = Math.min(a.y + a.height, b.y + b.height) - y;
    return width >= 1 && height >= 1 ? { x, y, width, height } : null;
};

/** What the panes around an element leave of its box. @param {Element} element */
function clippedBox(element) {
    const fragments = fragmentBoxes(element);
    /** @type {Box | null} */
    let box = fragments.length > 0 ? boxAround(fragments.slice(0, 1000).flatMap(cornersOf)) : null;
    for (const clip of clipsOf(element)) box &&= overlap(box, clip);
    return box;
}

/**
 * Null for one that is covered. Out of view that cannot be told.
 * @param {Element} element
 * @param {Reading} reading
 */
function seenBox(element, reading) {
    const face = [element, ...reading.labelsOf(element)].find((each) => clippedBox(each) && isRendered(each));
    if (!face) return null;
    let covered = false;
    for (const spot of spotsIn(face)) {
        const hit = elementAt(...spot);
        covered = !!hit && !isWithin(hit, face) && !isWithin(face, hit) && !isDecoration(hit, face);
        if (!covered) break;
    }
    return covered ? null : clippedBox(face);
}

/** @param {Element} element */
function revealBox(element) {
    if (!isRendered(element)) return { problem: 'hidden' };
    reveal(element, 'nearest');
    return [clippedBox(element)];
}

/**
 * Maps boxes of a frame's viewport into this one, and cuts them to the frame.
 * @param {number} number
 * @param {(Box | null)[]} boxes
 */
function boxesThrough(number, boxes) {
    const frame = elementOf(number);
    const opening = frame && clippedBox(frame);
    if (!(frame instanceof HTMLElement) || !opening) return [];

    const transform = frameTransform(frame);
    return boxes.map(
        (box) => box && overlap(boxAround(cornersOf(box).map((each) => transform.transformPoint(each))), opening),
    );
}

/**
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {number[][]} marks
 * @param {number} right the edge of the picture
 */
function paintMarks(pen, marks, right) {
    pen.font = 'bold 11px sans-serif';
    pen.lineWidth = 2;
    for (const [ref, x, y, width, height] of marks) {
        pen.strokeStyle = MARK_COLOURS[ref % MARK_COLOURS.length];
        pen.strokeRect(x, y, width, height);
    }
    /** @type {Box[]} */
    const tags = [];
    for (const [ref, x, y] of marks) {
        const width = pen.measureText(`e${ref}`).width + 4;
        const top = Math.max(0, y - MARK_HEIGHT + 2);
        const tag = { x: Math.min(x - 1, right - width), y: top, width, height: MARK_HEIGHT };
        // Nested elements share a corner, so a tag steps aside for one that it would hide.
        for (const other of tags) if ((overlap(tag, other)?.height ?? 0) > 3) tag.x = other.x + other.width;
        tags.push(tag);
        pen.fillStyle = MARK_COLOURS[ref % MARK_COLOURS.length];
        pen.fillRect(tag.x, top, width, MARK_HEIGHT);
        pen.fillStyle = 'white';
        pen.fillText(`e${ref}`, tag.x + 2, top + MARK_HEIGHT - 3);
    }
}

/**
 * @param {{data: string}} picture in base64, as is the result
 * @param {number[][]} marks each a ref and its box
 * @param {number} width of the picture, in CSS pixels
 * @param {number} quality of a JPEG, in percent; 0 for a PNG
 */
async function drawMarks(picture, marks, width, quality) {
    const bytes = Uint8Array.from(atob(picture.data), (each) => each.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.drawImage(bitmap, 0, 0);
    pen.scale(bitmap.width / width, bitmap.width / width);
    bitmap.close();
    paintMarks(pen, marks, width);

    const reader = new FileReader();
    reader.readAsDataURL(await canvas.convertToBlob(quality ? { type: 'image/jpeg', quality: quality / 100 } : {}));
    await new Promise((resolve) => reader.addEventListener('loadend', resolve));
    return { data: String(reader.result).split(',')[1] };
}
