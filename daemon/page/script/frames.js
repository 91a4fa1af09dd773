// Carries points between the viewport of a frame and that of the document around it.

/** How an element's own pixels are stretched and turned on the way to the viewport. @param {Element} element */
function linearTransform(element) {
    let matrix = new DOMMatrix();
    closest(element, (each) => {
        const { rotate, scale, transform, zoom } = getComputedStyle(each);
        const parts = [
            /^\S+$/.test(rotate) && rotate !== 'none' && `rotate(${rotate})`,
            scale !== 'none' && `scale(${scale.split(' ', 2)})`,
            transform !== 'none' && transform,
            `scale(${parseFloat(zoom) || 1})`,
        ];
        matrix = new DOMMatrix(parts.filter(Boolean).join(' ')).multiply(matrix);
    });
    return matrix;
}

/**
 * From a frame's viewport to this one. The centre of a box stays its centre under any affine transform.
 * @param {HTMLElement} frame
 */
function frameTransform(frame) {
    const { a, b, c, d } = linearTransform(frame);
    const box = boxOf(frame);
    const style = getComputedStyle(frame);
    return new DOMMatrix([a, b, c, d, box.x + box.width / 2, box.y + box.height / 2]).translate(
        frame.clientLeft + parseFloat(style.paddingLeft) - frame.offsetWidth / 2,
        frame.clientTop + parseFloat(style.paddingTop) - frame.offsetHeight / 2,
    );
}

/**
 * Maps points of a frame's viewport into this document. Those at which something else is hit become null.
 * @param {Element} frame
 * @param {(Spot | null)[]} spots
 * @returns {Promise<Refusal | {spots: (Spot | null)[]}>}
 */
async function aimThrough(frame, spots) {
    if (!(frame instanceof HTMLElement) || !isRendered(frame)) return { problem: 'hidden' };
    if (await isMoving(frame)) return { problem: 'moving' };

    const transform = frameTransform(frame);
    /** @type {Element | null} */
    let cover = null;
    const mapped = spots.map((spot) => {
        if (!spot) return null;
        const { x, y } = transform.transformPoint({ x: spot[0], y: spot[1] });
        /** @type {Spot} */
        const outer = [x, y];
        const hit = elementAt(...outer);
        if (hit !== frame && hit && !isWithin(frame, hit)) cover ??= hit;
        return hit === frame ? outer : null;
    });
    if (mapped.some(Boolean)) return { spots: mapped };
    return cover ? { problem: 'obscured', cover: coverOf(cover, frame) } : { problem: 'hidden' };
}

/**
 * For an engine that does not route input: the frame at a point, and what to add to get the same point within it.
 * @param {number} x
 * @param {number} y
 */
function frameAt(x, y) {
    const frame = elementAt(x, y);
    if (!(frame instanceof HTMLIFrameElement || frame instanceof HTMLFrameElement)) return null;

    const { x: innerX, y: innerY } = frameTransform(frame).inverse().transformPoint({ x, y });
    return innerX < 0 || innerY < 0 ? null : { window: frame.contentWindow, x: innerX - x, y: innerY - y };
}
