// Finds points at which the pointer would hit an element, within its own frame.

/** @typedef {{role: string, name: string}} Cover */
/** @typedef {{problem: string, cover?: Cover, hoverHeld?: boolean}} Refusal */

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];
const SHELL_HEIGHT_MAX = 64;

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
