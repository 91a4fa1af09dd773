// Where an element is drawn, and the points in it that are worth trying.

/** @typedef {[x: number, y: number]} Spot */

/** Fractions of a box's width and height, best first. */
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92]
    .flatMap((y, i, all) => all.map((x, j) => ({ x, y, rank: Math.max(i, j) + (i + j) / 10 })))
    .sort((a, b) => a.rank - b.rank);

/** The boxes that an element is drawn in; failing those, the boxes of its content. @param {Element} element */
function fragmentBoxes(element) {
    /** @type {(list: DOMRectList) => DOMRect[]} */
    const solid = (list) => [...list].filter((box) => box.width >= 1 && box.height >= 1);
    if (element instanceof HTMLAreaElement) return areaBoxes(element);
    const boxes = solid(Element.prototype.getClientRects.call(element));
    if (boxes.length > 0) return boxes;
    const range = document.createRange();
    range.selectNodeContents(shadowOf(element) ?? element);
    return solid(range.getClientRects());
}

/** @param {Element} area */
function imageOf(area) {
    return rootOf(area).querySelector(`img[usemap="#${CSS.escape(area.closest('map')?.name ?? '')}"]`);
}

/** @param {HTMLAreaElement} area */
function areaBoxes(area) {
    const image = imageOf(area)?.getBoundingClientRect();
    const n = area.coords.split(/[\s,]+/).map(Number);
    if (!image || n.length < 3) return image ? [image] : [];
    const xs = n.length === 3 ? [n[0] - n[2], n[0] + n[2]] : n.filter((_, i) => i % 2 === 0);
    const ys = n.length === 3 ? [n[1] - n[2], n[1] + n[2]] : n.filter((_, i) => i % 2 === 1);
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return [new DOMRect(image.x + x, image.y + y, Math.max(...xs) - x, Math.max(...ys) - y)];
}

/** The boxes of the panes that cut an element off. @param {Element} element */
function clipsOf(element) {
    const clips = [];
    for (let each = element, parent; (parent = parentOf(each)) && parent !== document.body; each = parent) {
        if (/fixed|absolute/.test(getComputedStyle(each).position)) break; // it may escape them
        if (getComputedStyle(parent).overflow !== 'visible' && boxOf(parent).height > 0) clips.push(boxOf(parent));
    }
    return clips;
}

/**
 * Points in the parts of an element that are not scrolled out of sight. Whole pixels, as events report them.
 * @param {Element} element
 * @returns {Generator<Spot>}
 */
function* spotsIn(element) {
    const clips = [new DOMRect(0, 0, innerWidth, innerHeight), ...clipsOf(element)];
    const boxes = fragmentBoxes(element)
        .slice(0, 8)
        .map((box) => {
            const all = [box, ...clips];
            const [left, top] = [Math.max(...all.map((b) => b.left)), Math.max(...all.map((b) => b.top))];
            return new DOMRect(
                left,
                top,
                Math.min(...all.map((b) => b.right)) - left,
                Math.min(...all.map((b) => b.bottom)) - top,
            );
        });
    const shown = boxes.filter((box) => box.width >= 1 && box.height >= 1);
    for (const spot of SPOTS) {
        for (const box of shown) yield pointIn(box, spot);
        // Where the middle is another's, as in an open branch of a tree, a person goes for the label.
        const label = spot === SPOTS[0] && firstTextBox(element);
        if (label && shown.some((box) => boxHas(box, pointIn(label, spot)))) yield pointIn(label, spot);
    }
}

/** @type {(box: DOMRect, fractions: {x: number, y: number}) => Spot} */
const pointIn = (box, { x, y }) => [Math.floor(box.x + box.width * x), Math.floor(box.y + box.height * y)];

/** @type {(box: DOMRect, spot: Spot) => boolean} */
const boxHas = (box, [x, y]) => x >= box.left && x < box.right && y >= box.top && y < box.bottom;

/** @param {Element} element */
function firstTextBox(element) {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (texts.nextNode())
        if (/\p{L}/u.test(textOf(texts.currentNode))) {
            range.selectNode(texts.currentNode);
            return range.getClientRects().item(0);
        }
    return null;
}
