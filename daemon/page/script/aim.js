// Finds points at which the pointer would hit an element, within its own frame.

/** @typedef {[x: number, y: number]} Spot */
/** @typedef {{role: string, name: string}} Cover */
/** @typedef {{problem: string, cover?: Cover, hoverHeld?: boolean}} Refusal */

/** Fractions of a box's width and height, best first. */
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92]
    .flatMap((y, i, all) => all.map((x, j) => ({ x, y, rank: Math.max(i, j) + (i + j) / 10 })))
    .sort((a, b) => a.rank - b.rank);
/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];
const MOVING_PROPERTIES =
    /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|offset|(max|min)?-?(width|height))/i;

const SHELL_HEIGHT_MAX = 64;

/** The properties that an animation changes. @param {Animation} animation */
function animatedProperties(animation) {
    if (animation instanceof CSSTransition) return [animation.transitionProperty];
    const frames = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
    return frames
        .flatMap((frame) => Object.keys(frame))
        .filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
}

/** Milliseconds; infinite for one that loops. @param {Animation} animation */
function timeLeft(animation) {
    if (animation.playState !== 'running' || animation.timeline !== document.timeline) return 0;
    const timing = animation.effect?.getComputedTiming();
    return (
        Number(animation.playbackRate < 0 ? timing?.localTime : Number(timing?.endTime) - Number(timing?.localTime)) /
        Math.abs(animation.playbackRate)
    );
}

/** As are things in motion, and the rows of a virtual list. @param {Element} element */
function isPlacedByScript(element) {
    const placing = /(^|[ ;])(transform|translate|top|left|right|bottom|margin-(top|left)):/;
    return closest(element, (each) => placing.test(attribute(each, 'style') ?? '')) !== null;
}

/**
 * Watching for motion takes two frames, so it is done only where something suggests it. An endless animation, such as
 * a pulsing button, would never pass; there the guard on the press has to do.
 * @param {Element} element
 */
async function isMoving(element) {
    let animated = false;
    closest(element, (each) => {
        for (const animation of Element.prototype.getAnimations.call(each)) {
            const left = timeLeft(animation);
            animated ||=
                left > 0 &&
                left < Infinity &&
                animatedProperties(animation).some((name) => MOVING_PROPERTIES.test(name));
        }
    });
    if (animated || !isPlacedByScript(element)) return animated;

    const before = boxOf(element);
    await nextFrame();
    await nextFrame();
    return hasMoved(element, before);
}

/**
 * @param {Element} element
 * @param {DOMRect} before
 */
function hasMoved(element, before) {
    const box = boxOf(element);
    return (
        Math.abs(box.x + box.width / 2 - before.x - before.width / 2) +
            Math.abs(box.y + box.height / 2 - before.y - before.height / 2) >
        0.5
    );
}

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

/**
 * The wrapper that draws a combobox whose input has no border, and which shows its value over that input.
 * @param {Element} target
 */
function shellOf(target) {
    if (!matches(target, 'input[role=combobox]') || !isRendered(target)) return null;
    if (parseFloat(getComputedStyle(target).borderBottomWidth) > 0) return null;
    let shell = null;
    for (let each = parentOf(target), depth = 0; each && depth < 2; each = parentOf(each), depth++)
        if (matches(each, 'div, span') && !isRow(each) && boxOf(each).height < SHELL_HEIGHT_MAX) shell = each;
        else break;
    return shell;
}

/**
 * What a press on `hit` would operate, as far as `target` is concerned: the target, a control nested in it, or null.
 * @param {Element} target
 * @param {Element | null} hit
 */
function receiverOf(target, hit) {
    const shell = shellOf(target);
    let nested = null;
    for (let each = hit; each; each = parentOf(each)) {
        if (each === shell) return nested ? null : target;
        if (each === target || (each instanceof HTMLLabelElement && each.control === target)) return nested ?? target;
        if (isControl(each) || matches(each, '[onclick], iframe') || clickables.has(each)) nested ??= each;
    }
    return null;
}

/**
 * Names what is in the way: the nearest thing around the hit that has a name, short of the target's own ancestors.
 * @param {Element | null} hit
 * @param {Element | null} target
 * @returns {Cover}
 */
function coverOf(hit, target) {
    if (!hit) return { role: 'nothing', name: '' };
    let cover = hit;
    for (
        let parent;
        (parent = parentOf(cover)) && !isControl(cover) && !isWithin(target, parent) && parent !== document.body;
    )
        cover = parent;

    const id = attribute(cover, 'id')
        ? `#${attribute(cover, 'id')}`
        : (attribute(cover, 'class')?.replace(/^\s*(\S+)[^]*/, '.$1') ?? '');
    const name =
        target && isWithin(target, cover)
            ? ''
            : nameOf(new Reading(), cover, isControl(cover) ? roleOf(cover) : 'generic');
    return { role: roleOf(cover) || (tagOf(cover) + id).replace(/[^\w#.-]/g, '').slice(0, 60), name };
}

/**
 * @typedef {object} AimOptions
 * @property {number} attempt from the second on the element is scrolled anew, to each alignment in turn
 * @property {Spot[]} avoid points that have proved wrong
 * @property {number} want how many points
 * @property {boolean} [enabled] refuse a disabled element
 * @property {boolean} [keyboard] it will only get keys, so its own decorations may cover it
 * @property {boolean} [container] any descendant is as good as the element
 * @property {boolean} [stay] do not scroll
 */

/**
 * @param {Element} target
 * @param {Element[]} faces the elements that a person would point at for it
 * @param {AimOptions} options
 */
function probe(target, faces, options) {
    /** @type {Map<Element, Spot[]>} */
    const byReceiver = new Map([[target, []]]);
    /** @type {Element | null} */
    let cover = null;
    for (const face of faces)
        for (const spot of spotsIn(face)) {
            if (options.avoid.some(([x, y]) => x === spot[0] && y === spot[1])) continue;
            const hit = elementAt(...spot);
            let receiver = receiverOf(target, hit);
            if ((receiver && options.container) || (options.keyboard && (receiver || isDecoration(hit, target))))
                receiver = target;
            if (!receiver) cover ??= hit && covers(hit, face, spot) ? hit : null;
            else if (
                (byReceiver.get(receiver) ?? byReceiver.set(receiver, []).get(receiver))?.push(spot) === options.want &&
                receiver === target
            )
                return { spots: byReceiver.get(target) ?? [], receiver, cover };
        }
    // A wrapper that one control fills is pressed through that control.
    const sole = byReceiver.size === 2 && byReceiver.get(target)?.length === 0 && !cover && options.avoid.length === 0;
    const receiver = sole ? [...byReceiver.keys()][1] : target;
    return {
        spots: byReceiver.get(receiver)?.slice(0, options.want) ?? [],
        receiver,
        cover: cover ?? [...byReceiver.keys()][1] ?? null,
    };
}

/**
 * An ancestor is also hit where the element is merely clipped or has no shape.
 * @param {Element} hit
 * @param {Element} element
 * @param {Spot} spot
 */
function covers(hit, element, spot) {
    return (
        !isWithin(element, hit) ||
        rootOf(element)
            .elementsFromPoint(...spot)
            .includes(element)
    );
}

/**
 * Such as a placeholder that is drawn over its field.
 * @param {Element | null} hit
 * @param {Element} target
 */
function isDecoration(hit, target) {
    const wrapper = closest(target, (each) => isWithin(hit, each));
    if (!hit || !wrapper) return false;
    const { height } = boxOf(target);
    const floating =
        closest(hit, (each) => each === wrapper || getComputedStyle(each).position === 'fixed') !== wrapper;
    return !floating && Math.max(boxOf(wrapper).height, boxOf(hit).height) < height + Math.min(2 * height + 20, 120);
}

/**
 * @param {Element} element
 * @param {ScrollLogicalPosition} block
 */
function reveal(element, block) {
    const shown =
        element instanceof HTMLAreaElement
            ? imageOf(element)
            : closest(element, (each) => getComputedStyle(each).display !== 'contents');
    if (shown)
        Element.prototype.scrollIntoView.call(shown, {
            block,
            inline: block === 'center' ? 'nearest' : 'center',
            behavior: 'instant',
        });
}

/**
 * @param {Element} target
 * @param {AimOptions} options
 * @returns {Promise<Refusal | {spots: Spot[], receiver: number}>}
 */
async function aim(target, options) {
    const faces = [target, shellOf(target) ?? [], new Reading().labelsOf(target)]
        .flat()
        .filter((face) => (face instanceof HTMLAreaElement || isRendered(face)) && fragmentBoxes(face).length > 0);
    if (faces.length === 0) return { problem: 'hidden' };
    if (
        options.enabled &&
        (isDisabled(target) || closest(target, (each) => attribute(each, 'aria-disabled') === 'true'))
    )
        return { problem: 'disabled' };
    if (await isMoving(faces[0])) return { problem: 'moving' };

    const forced = options.attempt > 0 && window !== top && options.avoid.length === 0;
    let found = forced ? null : probe(target, faces, options);
    let cover = found?.cover;
    const scrolls = !found?.spots.length;
    for (let i = 0; i < ALIGNMENTS.length && !found?.spots.length && !options.stay; i++) {
        reveal(faces.at(-1) ?? target, ALIGNMENTS[(i + (forced ? options.attempt - 1 : 0)) % ALIGNMENTS.length]);
        found = probe(target, faces, options);
        cover ??= found.cover;
    }
    // No guard checks keys, and while the element was awaited or scrolled to, its row may have gone to another record.
    if (options.keyboard && found?.spots.length && (scrolls || options.attempt > 0)) {
        if (isPlacedByScript(target)) await nextFrame();
        if (!isAsAccepted(target)) return { problem: 'changed' };
    }
    if (found?.spots.length) return { spots: found.spots, receiver: options.container ? 0 : numberOf(found.receiver) };

    if (!options.stay) reveal(faces[0], 'center');
    const modal = modalDialog();
    if (modal && !isWithin(target, modal)) return { problem: 'obscured', cover: coverOf(modal, target) };
    // An open menu may turn the pointer off for all the rest of the page.
    if (!cover && getComputedStyle(target).pointerEvents === 'none')
        return {
            problem: getComputedStyle(document.body ?? target).pointerEvents === 'none' ? 'obscured' : 'disabled',
        };
    if (!cover) return { problem: 'hidden' };
    const held = closest(cover, (each) => matches(each, ':hover, [role=tooltip], [role=menu]'));
    return { problem: 'obscured', cover: coverOf(cover, target), hoverHeld: held !== null && !isWithin(target, held) };
}
