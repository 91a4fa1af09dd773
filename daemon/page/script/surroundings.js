// The text around an element that says which record it stands for. This only gathers it; identity.c judges.
//
// The result has four parts, divided by \f, each a list of fragments divided by \r:
//   the row or card, in reading order but with the labels of buttons last;
//   the headings above, and the leading text of outer rows; for a link, its address;
//   outside any row, the text nearest by;
//   and the start of that, if it is the caption of a box around the element.

const ROWS_MAX = 4;
const FRAGMENTS_MAX = 8;
const FRAGMENT_CHARS_MAX = 96;
/** So that a huge container with no text costs no more than a small one. */
const FRAGMENT_VISITS_MAX = 200;

/** @typedef {{text: string, owner: Element | null, label: boolean}} Fragment owner: the control that it is inside */
/** @typedef {{element: Element, dialog: boolean, outer: Row | null}} Row */
/** @typedef {{text: string, level: number, above: Heading | null}} Heading */

const ROW_TAGS = words('tr li article');
/** A list beside another is no record: its leading text is only that of its first row. */
const NEVER_CARDS = words('td p ul ol table tbody');
const HEADING_TAGS = words('h1 h2 h3 h4 h5 h6 legend caption');
const HEADING_WRAPPERS = words('header hgroup div');
const ROW_ROLES = words('row listitem article treeitem');
const DIALOGS = 'dialog, [role=dialog], [role=alertdialog], .modal, .dialog, #modal, #dialog, #confirm';
const UNTELLING_TAGS = words('head script style template select textarea output progress meter svg');
/** The parts of a site that stay while its content changes. */
const FIXTURES = 'nav, [role=navigation], [role=banner], [role=tablist], [role=menubar], body > header, body > footer';

/** Messages that come and go, and whose headings head nothing after them. */
const NOTICES = '[role=alert], [role=status], [class*=alert i], [class*=error i], [class*=toast i]';

/** What fields held before we typed into them, which must not make them another record. @type {WeakMap<Element, string>} */
const valuesBeforeEditing = new WeakMap();
/** A card stays one when its like-shaped neighbours have gone. @type {WeakMap<Element, boolean>} */
const knownCards = new WeakMap();

/** @param {string} text */
const fragmentOf = (text) => tidy(text).slice(0, FRAGMENT_CHARS_MAX);

/** @param {string} text */
const hasWord = (text) => /[a-z]{2}/i.test(text) || /\p{L}{2}/u.test(text);

/** Stands for an address, which is only ever compared, in fewer bytes. @param {string} text */
function digestOf(text) {
    let hash = 0x811c9dc5;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    return `@${hash >>> 2}`;
}

/** @param {HTMLInputElement} input */
function identifyingValue(input) {
    if (!/^(text|email|tel|url)$/.test(input.type) || isSecret(input)) return '';
    return valuesBeforeEditing.get(input) ?? input.value;
}

/**
 * The first texts in a container, whether shown or not, so that hovering changes nothing.
 * @param {Reading} reading
 * @param {Element} container
 */
function fragmentsOf(reading, container) {
    const known = reading.fragments.get(container);
    if (known) return known;

    /** @type {Fragment[]} */
    const fragments = [];
    let visits = 0;
    /** @type {(raw: string, owner: Element | null, label: boolean) => void} */
    const add = (raw, owner, label) => {
        const text = raw && fragmentOf(raw);
        if (text) fragments.push({ text, owner, label });
    };
    /** @type {(parent: Element, tag: string, owner: Element | null, label: boolean) => void} */
    const gather = (parent, tag, owner, label) => {
        const root = shadowOf(parent);
        const assigned = tag === 'slot' ? childrenOf(parent) : null;
        const lone = root || assigned ? null : loneTextOf(parent);
        if (lone !== null) return fragments.length < FRAGMENTS_MAX ? add(lone, owner, label) : undefined;

        let run = ''; // frameworks split "Order {id}" into several nodes
        let node = assigned?.length ? assigned[0] : firstChildOf(root ?? parent);
        for (let i = 1; node && fragments.length < FRAGMENTS_MAX && visits++ < FRAGMENT_VISITS_MAX; i++) {
            const type = typeOf(node);
            if (type === TEXT) run += /** @type {Text} */ (node).data;
            else if (type === ELEMENT) {
                add(run, owner, label);
                run = '';
                gatherElement(/** @type {Element} */ (node), owner, label);
            }
            node = assigned?.length ? assigned[i] : nextOf(node);
        }
        add(run, owner, label);
    };
    /** @type {(element: Element, owner: Element | null, label: boolean) => void} */
    const gatherElement = (element, owner, label) => {
        const tag = tagOf(element);
        if (UNTELLING_TAGS.has(tag)) return;
        if (tag === 'input' && element instanceof HTMLInputElement)
            return add(identifyingValue(element), element, true);
        if (tag === 'img') return add(attribute(element, 'alt') ?? '', owner, true);

        const marked = hasAttributes(element);
        const role = marked ? attribute(element, 'role') : null;
        if (role === 'status' || role === 'alert' || role === 'timer' || role === 'textbox' || role === 'combobox')
            return;
        if (marked && attribute(element, 'contenteditable') !== null) return;
        const isButton = tag === 'button' || role === 'button';
        gather(element, tag, isButton || tag === 'a' ? element : owner, label || isButton);
    };

    gather(container, tagOf(container), null, false);
    reading.fragments.set(container, fragments);
    return fragments;
}

/**
 * @param {Element} element
 * @param {Element | null} other
 */
function isShapedLike(element, other) {
    /** @type {(each: Element) => string} */
    const shape = (each) => {
        const first = firstElementOf(each);
        return `${tagOf(each)} ${attribute(each, 'class')?.split(' ', 1)} ${first && tagOf(first)}`;
    };
    return other !== null && shape(element) === shape(other);
}

/** @param {Element} element */
const isDialog = (element) => (hasAttributes(element) ? matches(element, DIALOGS) : tagOf(element) === 'dialog');

/** @param {Element} element */
function isRow(element) {
    const tag = tagOf(element);
    if (ROW_TAGS.has(tag) || ROW_ROLES.has(attribute(element, 'role') ?? '') || isDialog(element)) return true;
    if (NEVER_CARDS.has(tag)) return false;

    let card = knownCards.get(element);
    if (card === undefined) {
        const twin = [previousElementOf(element), nextElementOf(element)].find((other) => isShapedLike(element, other));
        /** @type {(each: Element) => string} */
        const firstControl = (each) => {
            const control = findIn(shadowOf(each)?.firstElementChild ?? each, 'button, a, input, select, [role]');
            return control ? `${tagOf(control)} ${attribute(control, 'class')?.split(' ', 1)}` : '';
        };
        card = twin != null && firstControl(element) === firstControl(twin);
        knownCards.set(element, card);
    }
    return card;
}

/**
 * The innermost row that an element lies in or is.
 * @param {Reading} reading
 * @param {Element | null} element
 * @returns {Row | null}
 */
function rowAround(reading, element) {
    if (!element) return null;
    let row = reading.rows.get(element);
    if (row === undefined) {
        const outer = rowAround(reading, parentOf(element));
        reading.rows.set(element, (row = isRow(element) ? { element, dialog: isDialog(element), outer } : outer));
    }
    return row;
}

/** A heading, also one inside a small wrapper of its own. @param {Element} sibling */
function headingIn(sibling) {
    /** @type {Element | null} */
    let element = sibling;
    for (let depth = 0; element && depth < 3; depth++, element = firstElementOf(element)) {
        const tag = tagOf(element);
        if (HEADING_TAGS.has(tag) || attribute(element, 'role') === 'heading') return element;
        if (!HEADING_WRAPPERS.has(tag) || matches(element, NOTICES) || isRow(element)) break;
    }
    return null;
}

/**
 * The outline of the document down to an element, innermost heading first.
 * @param {Reading} reading
 * @param {Element} start
 */
function headingsAbove(reading, start) {
    /** @type {[Element, Element | null][]} */
    const path = [];
    /** @type {Element | null} */
    let element = start;
    while (element && !reading.headings.has(element)) {
        /** @type {Element | null} */
        const previous = previousElementOf(element);
        path.push([element, previous && headingIn(previous)]);
        element = previous ?? parentOf(element);
        if (!previous && element && matches(element, FIXTURES)) element = null;
    }

    let above = (element && reading.headings.get(element)) ?? null;
    for (const [each, heading] of path.reverse()) {
        if (heading) {
            const level = matches(heading, 'legend, caption') ? 7 : levelOf(heading);
            while (above && above.level >= level) above = above.above;
            above = { text: fragmentOf(textOf(heading)), level, above };
        }
        reading.headings.set(each, above);
    }
    return above;
}

/**
 * @param {Reading} reading
 * @param {Element} container
 * @param {Element} element whose own text is left out
 */
function textsAround(reading, container, element) {
    /** @type {string[]} */
    const plain = [];
    /** @type {string[]} */
    const labels = [];
    for (const { text, owner, label } of fragmentsOf(reading, container))
        if (owner !== element) (label ? labels : plain).push(text);
    return { plain, worded: plain.some(hasWord), texts: labels.length > 0 ? plain.concat(labels) : plain };
}

/**
 * The last two parts. Text that opens a box and stands before the element is that box's caption, as on a lone card.
 * @param {Reading} reading
 * @param {Element} element
 */
function nearestTexts(reading, element) {
    let container = parentOf(element);
    for (; container && !matches(container, FIXTURES); container = parentOf(container)) {
        const { worded, texts } = textsAround(reading, container, element);
        if (worded) return `${texts.join('\r')}\f${captionOf(reading, container, element).join('\r')}`;
    }
    return '';
}

/**
 * @param {Reading} reading
 * @param {Element} container
 * @param {Element} element
 */
function captionOf(reading, container, element) {
    if (matches(container, 'body, main, label, #app, #root')) return [];
    if (attribute(container, 'aria-label')) return []; // its name is what it is about

    const branch = closest(element, (each) => parentOf(each) === container);
    let opening = firstChildOf(container);
    while (opening && opening !== branch && !(typeOf(opening) <= TEXT && /\S/.test(textOf(opening))))
        opening = nextOf(opening);
    if (!opening || opening === branch) return [];
    if (!(opening instanceof Element)) return [fragmentOf(textOf(opening))];
    if (isControl(opening) || matches(opening, `${NOTICES}, [aria-live], label`)) return [];
    return textsAround(reading, opening, element).plain.slice(0, 2);
}

/**
 * @param {Reading} reading
 * @param {Element} element
 * @param {string} role
 */
function surroundingsOf(reading, element, role) {
    const given = role === 'link' ? attribute(element, 'href') : null;
    const address = given && !/^\s*(#.?$|javascript:)/i.test(given) ? `\f${digestOf(given)}` : '';
    // A link to a place in another document means the same from any row.
    if (address && /^[^#]+#\w/.test(given ?? '')) return address;

    /** @type {string[] | null} */
    let own = null;
    /** @type {string[]} */
    const above = [];
    let found = false;
    let row = rowAround(reading, parentOf(element));
    for (let i = 0; row && i < ROWS_MAX && !(found && address); i++, row = row.outer) {
        const { plain, worded, texts } = textsAround(reading, row.element, element);
        // A dialog that only asks is all about its question, wherever in it that stands.
        if (row.dialog && !findIn(row.element, 'input, select, textarea, table, ul')) above.push(...plain);
        else if (found && worded) above.push(plain[0]);
        if (!found && (worded || !own)) own = texts;
        found ||= worded;
    }
    if (address) return (own?.join('\r') ?? '') + address;

    for (let heading = headingsAbove(reading, element); heading; heading = heading.above) above.push(heading.text);
    return `${own?.join('\r') ?? ''}\f${above.join('\r')}\f${own?.length ? '' : nearestTexts(reading, element)}`;
}
