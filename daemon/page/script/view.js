// What is in the viewport, and which pane scrolls.

/** Up to this size a page is searched whole for fixed and floating parts. */
const SMALL_PAGE_ELEMENTS = 3000;
const isSmallPage = () => !document.getElementsByTagName('*')[SMALL_PAGE_ELEMENTS];

/** A pane may be a form, whose fields shadow its properties. @type {(pane: Element, name: string) => number} */
const measure = (pane, name) => Reflect.get(Element.prototype, name, pane);

/** @type {(pane: Element, vertical: boolean) => number} */
const scrollRoom = (pane, vertical) =>
    vertical
        ? measure(pane, 'scrollHeight') - measure(pane, 'clientHeight')
        : measure(pane, 'scrollWidth') - measure(pane, 'clientWidth');

/** @param {DOMRect} box */
const isInViewport = (box) => box.bottom >= 0 && box.top < innerHeight && box.right >= 0 && box.left < innerWidth;

/**
 * The innermost element at a point.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y, element = document.elementFromPoint(x, y)) {
    for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element;) {
        if (!isWithin(inner, element)) break;
        element = inner;
    }
    // The element of slotted text is the host, though the text is drawn inside the slot.
    const host = element;
    const range = document.createRange();
    for (const child of host && shadowOf(host) ? host.childNodes : []) {
        if (typeOf(child) !== TEXT) continue;
        range.selectNode(child);
        for (const box of range.getClientRects())
            if (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom) return parentOf(child);
    }
    return element;
}

/** The elements under an even grid of points. @param {number} n */
function sampleViewport(n) {
    const found = [];
    for (let row = 0.5; row < n; row++)
        for (let column = 0.5; column < n; column++)
            found.push(elementAt((column * innerWidth) / n, (row * innerHeight) / n));
    return found;
}

class View {
    range = document.createRange();
    small = isSmallPage();
    /** Elements that are out of view themselves may hold something that is not. @type {Set<Element>} */
    holders = new Set();

    /** @param {StyleIndex} styles */
    constructor(styles) {
        if (this.small) return;
        // The rim stands in for the rules that cannot be read.
        const rim = (styles.complete ? [] : [40, innerWidth / 2, innerWidth - 50]).flatMap((x) =>
            [10, 40, innerHeight - 40, innerHeight - 10].map((y) => elementAt(x, y)),
        );
        const floating = styles.floating.flatMap((selector) => [...document.querySelectorAll(selector)]);
        for (let element of [...sampleViewport(3), ...rim, ...floating, focusedElement()])
            for (; element && !this.holders.has(element); element = parentOf(element)) this.holders.add(element);
    }

    /** Whether all that a block holds can be passed over. @param {Element} element */
    skips(element) {
        if (this.small || this.holders.has(element)) return false;
        const box = boxOf(element);
        return box.height > 0 && !isInViewport(box);
    }

    /** @param {Element} element */
    shows(element) {
        return isInViewport(boxOf(element));
    }

    /** @param {Node} text */
    showsText(text) {
        this.range.selectNode(text);
        return isInViewport(this.range.getBoundingClientRect());
    }
}

/**
 * @param {Element} element
 * @param {boolean} vertical
 */
function scrollsAlong(element, vertical) {
    if (scrollRoom(element, vertical) <= 1) return false;
    if (element !== document.scrollingElement) return isScrollPane(element, getComputedStyle(element));
    const axis = vertical ? 'overflowY' : 'overflowX';
    const outermost = [document.documentElement, document.body];
    return outermost.every((each) => !each || !/hidden|clip/.test(getComputedStyle(each)[axis]));
}

/**
 * What a person would scroll: the pane or frame that fills most of the view, if the page itself does not move.
 * @param {boolean} vertical
 */
function mainPane(vertical) {
    const page = document.scrollingElement;
    const middle = elementAt(innerWidth / 2, innerHeight / 2);
    const inDialog = closest(middle, (each) => matches(each, 'dialog:modal, [aria-modal=true]'));
    if (page && !inDialog && scrollsAlong(page, vertical) && (!vertical || page.scrollHeight > innerHeight + 50))
        return page;

    /** @param {Element} each */
    const isPane = (each) => each !== page && (tagOf(each) === 'iframe' || scrollsAlong(each, vertical));
    /** @type {Map<Element, number>} */
    const votes = new Map();
    for (const element of sampleViewport(5)) {
        const pane = closest(element, isPane);
        if (pane) votes.set(pane, (votes.get(pane) ?? 0) + 1);
    }
    return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? page;
}

/** How many pixels lie above and below what is in view. */
function scrollExtent(pane = mainPane(true)) {
    const above = pane ? Math.round(measure(pane, 'scrollTop')) : 0;
    return { above, below: Math.max(0, pane ? scrollRoom(pane, true) - above : 0) };
}

/**
 * Scrolls an element's pane, or the main one. Gives the number of a frame instead, if that is the main one.
 * @param {number} number
 * @param {string} direction
 * @param {number} amount 0 for most of the pane's length
 */
function scrollPane(number, direction, amount) {
    const vertical = direction !== 'left' && direction !== 'right';
    const pane = number
        ? (closest(elementOf(number), (each) => scrollsAlong(each, vertical)) ?? document.scrollingElement)
        : mainPane(vertical);
    if (!pane) return { x: 0, y: 0 };
    if (tagOf(pane) === 'iframe') return { frame: numberOf(pane) };

    const left = measure(pane, 'scrollLeft');
    const top = measure(pane, 'scrollTop');
    const length =
        direction === 'top' || direction === 'bottom'
            ? measure(pane, 'scrollHeight')
            : amount || 0.85 * measure(pane, vertical ? 'clientHeight' : 'clientWidth');
    const distance = ['up', 'left', 'top'].includes(direction) ? -length : length;
    unbound(Element.prototype.scrollBy)(pane, { [vertical ? 'top' : 'left']: distance, behavior: 'instant' });
    return {
        x: Math.round(measure(pane, 'scrollLeft') - left),
        y: Math.round(measure(pane, 'scrollTop') - top),
        ...scrollExtent(pane),
    };
}
