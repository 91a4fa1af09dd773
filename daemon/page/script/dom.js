// The composed tree, and the numbers by which the daemon knows elements.
//
// The page cannot change this world's prototypes, but a form's fields still shadow its properties: an input named
// "parentNode" is form.parentNode. Whatever may be a form is therefore read through the accessors below.

/** @type {(prototype: object, name: string) => (node: Node) => any} */
const getter = (prototype, name) =>
    Function.prototype.call.bind(/** @type {Function} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get));
/** @type {(method: Function) => (...args: any[]) => any} */
const unbound = (method) => Function.prototype.call.bind(method);

/** @type {(node: Node) => number} */
const typeOf = getter(Node.prototype, 'nodeType');
/** @type {(node: Node) => Node | null} */
const parentNodeOf = getter(Node.prototype, 'parentNode');
/** @type {(node: Node) => Node | null} */
const firstChildOf = getter(Node.prototype, 'firstChild');
/** @type {(node: Node) => Node | null} */
const nextOf = getter(Node.prototype, 'nextSibling');
/** @type {(node: Node) => string} */
const textOf = getter(Node.prototype, 'textContent');
/** @type {(node: Node) => boolean} */
const isConnected = getter(Node.prototype, 'isConnected');
/** @type {(element: Element) => string} */
const tagOf = getter(Element.prototype, 'localName');
/** @type {(element: Element) => Element | null} */
const previousElementOf = getter(Element.prototype, 'previousElementSibling');
/** @type {(element: Element) => Element | null} */
const nextElementOf = getter(Element.prototype, 'nextElementSibling');
/** @type {(element: Element) => Element | null} */
const firstElementOf = getter(Element.prototype, 'firstElementChild');
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = getter(Element.prototype, 'shadowRoot');
/** @type {(element: Element, name: string) => string | null} */
const attribute = unbound(Element.prototype.getAttribute);
/** @type {(element: Element) => boolean} */
const hasAttributes = unbound(Element.prototype.hasAttributes);
/** @type {(element: Element) => string[]} */
const attributeNamesOf = unbound(Element.prototype.getAttributeNames);
/** @type {(element: Element, selector: string) => boolean} */
const matches = unbound(Element.prototype.matches);
/** @type {(element: Element, selector: string) => Element | null} */
const findIn = unbound(Element.prototype.querySelector);
/** @type {(element: Element) => DOMRect} */
const boxOf = unbound(Element.prototype.getBoundingClientRect);
/** @type {(element: Element, options?: object) => boolean} */
const checkVisibility = unbound(Element.prototype.checkVisibility);
/** @type {(node: Node) => Document | ShadowRoot} */
const rootOf = unbound(Node.prototype.getRootNode);

/** @param {string} list */
const words = (list) => new Set(list.split(' '));

const ELEMENT = 1;
const TEXT = 3;

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let anyClosedRoot = false;
/** The shadow roots met so far. @type {Set<ShadowRoot>} */
const shadowRoots = new Set();

/** @param {ShadowRoot} root */
function adoptRoot(root) {
    closedRoots.set(root.host, root);
    shadowRoots.add(root);
    anyClosedRoot = true;
}

/** @param {Element} element */
function shadowOf(element) {
    const root = openRootOf(element) ?? (anyClosedRoot ? closedRoots.get(element) : null);
    if (root) shadowRoots.add(root);
    return root ?? null;
}

/** The document and its known shadow roots. */
function allRoots() {
    for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
    return [document, ...shadowRoots];
}

/**
 * The parent in the tree as it is rendered, through slots and hosts.
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
    const parent = parentNodeOf(node);
    if (!parent) return null;
    if (typeOf(parent) !== ELEMENT) return parent instanceof ShadowRoot ? parent.host : null;

    const element = /** @type {Element} */ (parent);
    const root = shadowOf(element);
    if (root) for (const slot of root.querySelectorAll('slot')) if (slot.assignedNodes().includes(node)) return slot;
    return element;
}

/** Null if it has elements in it. @param {Element} element */
const loneTextOf = (element) => (firstElementOf(element) ? null : textOf(element));

/**
 * The children in the tree as it is rendered.
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
    const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    if (children.length === 0)
        for (let node = firstChildOf(shadowOf(element) ?? element); node; node = nextOf(node)) children.push(node);
    return children;
}

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} test
 */
function closest(element, test) {
    while (element && !test(element)) element = parentOf(element);
    return element;
}

/** @type {(element: Element | null, ancestor: Element) => boolean} */
const isWithin = (element, ancestor) => closest(element, (each) => each === ancestor) !== null;

/**
 * The elements that an attribute such as aria-owns names.
 * @param {Element} element
 * @param {string} name
 */
function referenced(element, name) {
    const ids = attribute(element, name)?.split(/\s+/) ?? [];
    return ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

function focusedElement() {
    let element = document.activeElement;
    for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
    return element;
}

/** The dialog that makes all else inert. The topmost one has the focus, unless nothing has. */
function modalDialog() {
    /** @param {Element} element */
    const isModal = (element) => matches(element, 'dialog:modal');
    return closest(focusedElement(), isModal) ?? [...document.getElementsByTagName('dialog')].findLast(isModal) ?? null;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isRendered(element) {
    if (checkVisibility(element, { visibilityProperty: true, checkVisibilityCSS: true })) return true;
    const parent = getComputedStyle(element).display === 'contents' ? parentOf(element) : null;
    return parent !== null && isRendered(parent);
}

const UNTIDY = /[^\S ]|^ | $| {2}/;

/** On one line, with single spaces. @param {string} text */
function tidy(text) {
    return UNTIDY.test(text) ? text.replace(/\s+/g, ' ').trim() : text;
}

/** Each reply carries the title, whatever its budget. */
const TITLE_MAX = 2000;
const documentTitle = () => tidy(document.title).slice(0, TITLE_MAX);

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const numbered = new Map();
let lastNumber = 0;
let sweepAt = 50000;

/** @param {Element} element */
function numberOf(element) {
    let number = numbers.get(element);
    if (number === undefined) {
        numbers.set(element, (number = ++lastNumber));
        numbered.set(number, new WeakRef(element));
        if (numbered.size > sweepAt) {
            for (const [old, reference] of numbered) if (!reference.deref()) numbered.delete(old);
            sweepAt = 50000 + 2 * numbered.size;
        }
    }
    return number;
}

/** Null if the element has left the document. @param {number} number */
function elementOf(number) {
    const element = numbered.get(number)?.deref();
    return element &&
        isConnected(element) &&
        rootOf(closest(element, (each) => !parentOf(each)) ?? element) === document
        ? element
        : null;
}

/** What one reading of the page has worked out. It lasts only while no script of the page can run. */
class Reading {
    /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
    labels = new Map();
    /** @type {Map<Element, Fragment[]>} */
    fragments = new Map();
    /** @type {Map<Element, Heading | null>} */
    headings = new Map();
    /** @type {Map<Element, Row | null>} */
    rows = new Map();
    /** Whether the name last computed from content passed over something that needs a line of its own. */
    nameHidesLines = false;
    nameIsContent = false;
    /** How many elements deep the name being computed is. */
    nameNesting = 0;

    /** @param {number} room how many style rules are worth reading */
    constructor(room = 0) {
        this.styles = new StyleIndex(room);
    }

    /** element.labels would search the whole tree for each control. @param {Element} control */
    labelsOf(control) {
        const root = rootOf(control);
        let byControl = this.labels.get(root);
        if (!byControl) {
            this.labels.set(root, (byControl = new Map()));
            for (const label of root.querySelectorAll('label')) {
                const target = label.control;
                if (target) byControl.set(target, [...(byControl.get(target) ?? []), label]);
            }
        }
        return byControl.get(control) ?? [];
    }
}
