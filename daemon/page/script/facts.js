// What read tells of elements, apart from their prose. No password is part of it.

const FACT_LENGTH_MAX = 2000;
const USUAL_STYLES = words(
    'display position visibility opacity z-index overflow box-sizing width height min-width max-width margin padding ' +
        'border color background-color font-family font-size font-weight pointer-events',
);

/** @param {string} text */
const shortened = (text) => (text.length > FACT_LENGTH_MAX ? `${text.slice(0, FACT_LENGTH_MAX)}…` : text);

/** @type {(element: Element, role: string) => string} */
const fieldValue = (element, role) =>
    element instanceof HTMLSelectElement
        ? valueOf(element, role)
        : shownValue(element, role) ||
          (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : '');

/** Null for what is no field. @param {Element} element */
function fieldFacts(element) {
    const role = roleOf(element);
    const native =
        element instanceof HTMLInputElement ||
        element instanceof HTMLSelectElement ||
        element instanceof HTMLTextAreaElement
            ? element
            : null;
    if (
        native
            ? /^(submit|reset|button|image)$/.test(native.type)
            : !VALUE_ROLES.has(role) && !CHECKABLE_ROLES.has(role)
    )
        return null;

    const checked = checkedState(element);
    const errors = attribute(element, 'aria-invalid') === 'true' ? referenced(element, 'aria-errormessage') : [];
    return {
        type: native?.type ?? role,
        name: native?.name || undefined,
        value: isSecret(element) ? undefined : shortened(fieldValue(element, role)),
        secret: isSecret(element) || undefined,
        checked: checked ? checked === 'true' : undefined,
        required: matches(element, ':required, [aria-required=true]') || undefined,
        disabled: isDisabled(element) || undefined,
        valid: !matches(element, ':invalid, [aria-invalid=true]'),
        validationMessage: shortened(native?.validationMessage || tidy(errors.map(textOf).join(' '))) || undefined,
    };
}

/**
 * @param {Element} element
 * @param {string[] | null} styles
 */
function elementFacts(element, styles) {
    const { x, y, width, height } = boxOf(element);
    const style = getComputedStyle(element);
    const names = attributeNamesOf(element).filter((name) => name !== 'value' || !isSecret(element));
    /** @type {(keys: string[], read: (key: string) => string | null) => object} */
    const table = (keys, read) =>
        Object.fromEntries(keys.slice(0, 200).map((key) => [key, shortened(read(key) ?? '')]));
    return {
        tag: tagOf(element),
        visible: isRendered(element),
        box: { x, y, width, height },
        attributes: table(names, (name) => attribute(element, name)),
        styles: table(styles ?? [...USUAL_STYLES], (name) => style.getPropertyValue(name)),
    };
}

/**
 * The start of an element's HTML, with shadow roots as templates.
 * @param {number} number 0 for the document
 * @param {number} length in characters; 0 for all
 */
function htmlOf(number, length) {
    const element = number ? elementOf(number) : document.documentElement;
    if (!element) return '';
    // A copy in a document without a window loads nothing, and runs no constructor of the page.
    const inert = document.implementation.createHTMLDocument();
    const shell = inert.importNode(element).outerHTML;
    const end = shell.endsWith(`</${tagOf(element)}>`) ? shell.lastIndexOf('</') : shell.length;
    const inner = Element.prototype.getHTML.call(element, { shadowRoots: [...shadowRoots] });
    let html = shell.slice(0, end) + inner + shell.slice(end);

    // Frameworks mirror what is typed in the attribute.
    for (const secret of allRoots().flatMap((root) =>
        [...root.querySelectorAll('input[value], textarea')].filter(isSecret),
    )) {
        const blank = inert.importNode(secret);
        blank.removeAttribute('value');
        html = html.replaceAll(secret.outerHTML, () => blank.outerHTML);
    }
    return length ? html.slice(0, 2 * length) : html;
}

/** @param {string} selector */
function countMatches(selector) {
    const all = allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
    return { count: all.length, visible: all.filter(isRendered).length };
}
