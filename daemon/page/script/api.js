// All that the daemon can call. The page cannot: this global belongs to the isolated world.

/** An element that is not exactly what the daemon presumed. Nothing is done to it until it has been described. */
let doubted = 0;

/**
 * @param {number} number
 * @param {string[] | null} presumed its role, name and surroundings, and the address of the document
 */
function describe(number, presumed = null) {
    const element = elementOf(number);
    const identity = element && accept(element);
    const found = identity && [identity.role, identity.name, identity.surroundings, identity.url];
    doubted = presumed?.some((part, i) => part !== found?.[i]) ? number : 0;
    return presumed ? null : (identity ?? { problem: 'gone' });
}

/**
 * Saves the daemon a round trip or two.
 * @param {Element} element
 * @param {AimOptions & {press?: [clicks: number, resumed: boolean], field?: boolean}} options
 */
async function aimAndPrepare(element, options) {
    const field = options.field ? inspectField(element) : {};
    if ('problem' in field) return field;

    const found = await aim(element, options);
    if ('problem' in found) return found;
    if (!isConnected(element)) return { problem: 'gone' };
    if (options.press) arm(numberOf(element), found.receiver, ...options.press);
    return { ...found, field };
}

/**
 * Makes a function of an element callable with the element's number.
 * @template {unknown[]} A
 * @param {(element: Element, ...args: A) => unknown} action
 */
function onElement(action) {
    return (/** @type {number} */ number, /** @type {A} */ ...args) => {
        const element = elementOf(number);
        if (number === doubted) return { problem: 'changed' };
        return element ? action(element, ...args) : { problem: 'gone' };
    };
}

/**
 * The same for a list of numbers, with null for each element that is gone.
 * @param {(element: Element, reading: Reading) => unknown} question
 */
function onElements(question) {
    return (/** @type {number[]} */ list) => {
        const reading = new Reading();
        return list.map(elementOf).map((element) => element && question(element, reading));
    };
}

/**
 * The matches of a selector, in shadow trees too; the visible ones if there are any.
 * @param {string} selector
 */
function query(selector) {
    const search = () => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
    let all;
    try {
        all = search();
    } catch {
        return { problem: 'selector' };
    }
    if (all.length === 0) {
        for (const element of document.querySelectorAll('*')) shadowOf(element);
        for (const root of shadowRoots) for (const element of root.querySelectorAll('*')) shadowOf(element);
        all = search();
    }
    const visible = all.filter(isRendered);
    return { numbers: (visible.length > 0 ? visible : all).map(numberOf), visible: visible.length > 0 };
}

/** For a page that is being left because it loops: a timer or a frame's callback would start the loop again. */
function dropTimers() {
    const nothing = () => {};
    const recent = (/** @type {number} */ last) => Array.from({ length: Math.min(last, 10000) }, (_, i) => last - i);
    for (const id of recent(setTimeout(nothing))) clearTimeout(id);
    for (const id of recent(requestAnimationFrame(nothing))) cancelAnimationFrame(id);
}

const api = {
    walk,
    walkProse,
    htmlOf,
    countMatches,
    fieldFacts: onElements(fieldFacts),
    elementFacts: onElement(elementFacts),
    query,
    scrollPane,
    arm,
    disarm,
    checkHover,
    insertText,
    frameAt,
    adoptRoot,
    boxesThrough,
    drawMarks,
    seenBoxes: onElements(seenBox),
    revealBox: onElement(revealBox),
    element: elementOf,
    linkFrame: numberOf,
    areGone: (/** @type {number[]} */ list) => list.map((number) => !elementOf(number)),
    suspectedHosts: () => hosts.take(),
    verdict: nextVerdict,
    watch: (/** @type {boolean} */ on) => activity.watch(on),
    pulse: (/** @type {number} */ patience) => activity.pulse(patience),
    place: () => ({ url: location.href, title: documentTitle(), width: innerWidth, height: innerHeight }),
    dropTimers,
    firstPaint,
    extents,
    focused: () => {
        const element = focusedElement();
        expectKeys(element);
        if (!element) return { number: 0 };
        return {
            number: numberOf(element),
            secret: isSecret(element),
            passwordNames: [...passwordNames],
            listOpen: isPoppedUp(element),
        };
    },
    at: (/** @type {number} */ x, /** @type {number} */ y) => {
        const hit = elementAt(x, y);
        const element = closest(hit, (each) => isControl(each) || clickables.has(each)) ?? hit;
        return { number: element ? numberOf(element) : 0 };
    },
    describe,
    aim: onElement(aimAndPrepare),
    aimThrough: onElement(aimThrough),
    reveal: onElement((element) => (isRendered(element) ? (reveal(element, 'center'), {}) : { problem: 'hidden' })),
    focus: onElement((element) => {
        if (isDisabled(element)) return { problem: 'disabled' };
        if (!takeFocus(element)) return { problem: isRendered(element) ? 'no-focus' : 'hidden' };
        expectKeys(focusedElement());
        return { listOpen: isPoppedUp(element) };
    }),
    beginEditing: onElement(beginEditing),
    lostKeys,
    resumeEditing: onElement(resumeEditing),
    setFormatted: onElement(setFormatted),
    inspectRecipient: onElement(inspectRecipient),
    expectSecret: onElement(expectSecret),
    secretTraces,
    useStorage,
    holds: onElement((element, /** @type {string} */ text) => ({ holds: holds(element, text) })),
    holdsAfterInput: onElement(holdsAfterInput),
    checkable: onElement(checkable),
    fileInput: onElement(fileInput),
    clearFiles: onElement(clearFiles),
    inspectList: onElement(inspectList),
    selectNative: onElement(selectNative),
    findOption: onElement(findOption),
    judgeChoice: onElement(judgeChoice),
};

// An engine may evaluate the script twice in one document, and the numbers given out so far must stay.
if (!Object.hasOwn(globalThis, 'browseruse')) {
    Object.defineProperty(globalThis, 'browseruse', { value: api });
    installGuard();
}
