// All that the daemon can call. The page cannot: this global belongs to the isolated world.

/**
 * Makes a function of an element callable with the element's number.
 * @template {unknown[]} A
 * @param {(element: Element, ...args: A) => unknown} action
 */
function onElement(action) {
    return (/** @type {number} */ number, /** @type {A} */ ...args) => {
        const element = elementOf(number);
        return element ? action(element, ...args) : { problem: 'gone' };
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

const api = {
    walk,
    query,
    scrollPane,
    arm: (/** @type {Parameters<typeof arm>} */ ...args) => (
        arm(...args),
        args[0] && !elementOf(args[0]) ? { problem: 'gone' } : {}
    ),
    disarm,
    checkHover,
    insertText,
    frameAt,
    adoptRoot,
    element: elementOf,
    linkFrame: numberOf,
    areGone: (/** @type {number[]} */ list) => list.map((number) => !elementOf(number)),
    suspectedHosts: () => hosts.take(),
    verdict: () => lastGuard?.verdict ?? { outcome: 'none' },
    watch: (/** @type {boolean} */ on) => activity.watch(on),
    pulse: (/** @type {number} */ patience) => activity.pulse(patience),
    place: () => ({ url: location.href, title: tidy(document.title), width: innerWidth, height: innerHeight }),
    focused: () => {
        const element = focusedElement();
        return { number: element ? numberOf(element) : 0 };
    },
    at: (/** @type {number} */ x, /** @type {number} */ y) => {
        const hit = elementAt(x, y);
        const element = closest(hit, (each) => isControl(each) || clickables.has(each)) ?? hit;
        return { number: element ? numberOf(element) : 0 };
    },
    describe: onElement(accept),
    aim: onElement(aim),
    aimThrough: onElement(aimThrough),
    reveal: onElement((element) => (isRendered(element) ? (reveal(element, 'center'), {}) : { problem: 'hidden' })),
    focus: onElement((element) =>
        isDisabled(element)
            ? { problem: 'disabled' }
            : takeFocus(element)
              ? {}
              : { problem: isRendered(element) ? 'no-focus' : 'hidden' },
    ),
    inspectField: onElement(inspectField),
    beginEditing: onElement(beginEditing),
    resumeEditing: onElement(resumeEditing),
    setFormatted: onElement(setFormatted),
    holds: onElement((element, /** @type {string} */ text) => ({ holds: holds(element, text) })),
    checkable: onElement(checkable),
    fileInput: onElement(fileInput),
    clearFiles: onElement(clearFiles),
    inspectList: onElement(inspectList),
    selectNative: onElement(selectNative),
    findOption: onElement(findOption),
};

// An engine may evaluate the script twice in one document, and the numbers given out so far must stay.
if (!Object.hasOwn(globalThis, 'browseruse')) {
    Object.defineProperty(globalThis, 'browseruse', { value: api });
    installGuard();
}
