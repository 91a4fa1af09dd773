// The text around an element that says which record it stands for. This only gathers it; identity.c judges.
//
// The result has four parts, divided by \f, each a list of fragments divided by \r:
//   the row or card, in reading order but with the labels of buttons last;
//   the headings above, and the leading text of outer rows; for a link, its address;
//   outside any row, the text nearest by;
//   and the start of that, if it is the caption of a box around the element.

const FRAGMENTS_MAX = 8;
const FRAGMENT_CHARS_MAX = 96;
/** So that a huge container with no text costs no more than a small one. */
const FRAGMENT_VISITS_MAX = 200;

/** @typedef {{text: string, owner: Element | null, label: boolean}} Fragment owner: the control that it is inside */
/** @typedef {{text: string, level: number, above: Heading | null}} Heading */

const ROW_TAGS = words('tr li article');
/** A list beside another is no record: its leading text is only that of its first row. */
const NEVER_CARDS = words('td p ul ol table tbody');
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
        const text = fragmentOf(raw);
        if (text) fragments.push({ text, owner, label });
    };
    /** @type {(parent: Element, owner: Element | null, label: boolean) => void} */
    const gather = (parent, owner, label) => {
        const root = shadowOf(parent);
        const assigned = parent instanceof HTMLSlotElement ? parent.assignedNodes() : null;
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
        if (element instanceof HTMLInputElement) return add(identifyingValue(element), element, true);
        if (tag === 'img') return add(attribute(element, 'alt') ?? '', owner, true);

        const role = attribute(element, 'role');
        if (role === 'status' || role === 'alert' || role === 'timer' || role === 'textbox' || role === 'combobox')
            return;
        if (attribute(element, 'contenteditable') !== null) return;
        const isButton = tag === 'button' || role === 'button';
        gather(element, isButton || tag === 'a' ? element : owner, label || isButton);
    };

    gather(container, null, false);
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
function isRow(element) {
    const tag = tagOf(element);
    if (ROW_TAGS.has(tag) || ROW_ROLES.has(attribute(element, 'role') ?? '') || matches(element, DIALOGS)) return true;

    let card = knownCards.get(element);
    if (card === undefined) {
        const twin = [previousElementOf(element), nextElementOf(element)].find((other) => isShapedLike(element, other));
        /** @type {(each: Element) => string} */
        const firstControl = (each) => {
            const control = findIn(shadowOf(each)?.firstElementChild ?? each, 'button, a, input, select, [role]');
            return control ? `${tagOf(control)} ${attribute(control, 'class')?.split(' ', 1)}` : '';
        };
        card = !NEVER_CARDS.has(tag) && twin != null && firstControl(element) === firstControl(twin);
        knownCards.set(element, card);
    }
    return card;
}

/**
 * The rows that an element lies in or is, innermost first.
 * @param {Reading} reading
 * @param {Element | null} element
 * @returns {Element[]}
 */
function rowsAround(reading, element) {
    if (!element) return [];
    let rows = reading.rows.get(element);
    if (!rows) {
        rows = rowsAround(reading, parentOf(element));
        reading.rows.set(element, (rows = isRow(element) ? [element, ...rows] : rows));
    }
    return rows;
}

/** A heading, also one inside a small wrapper of its own. @param {Element} sibling */
function headingIn(sibling) {
    /** @type {Element | null} */
    let element = sibling;
    for (let depth = 0; element && depth < 3; depth++, element = firstElementOf(element)) {
        if (matches(element, 'h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]')) return element;
        if (!matches(element, 'header, hgroup, div') || matches(element, NOTICES) || isRow(element)) break;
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
    const others = fragmentsOf(reading, container).filter((fragment) => fragment.owner !== element);
    const plain = others.filter((fragment) => !fragment.label).map((fragment) => fragment.text);
    const labels = others.filter((fragment) => fragment.label).map((fragment) => fragment.text);
    return { container, plain, worded: plain.some((text) => /\p{L}{2}/u.test(text)), texts: plain.concat(labels) };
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
    const rows = rowsAround(reading, parentOf(element))
        .slice(0, 4)
        .map((row) => textsAround(reading, row, element));
    const own = Math.max(
        0,
        rows.findIndex((row) => row.worded),
    );
    const row = rows[own]?.texts ?? [];

    const address = role === 'link' ? attribute(element, 'href') : null;
    if (address && !/^\s*(#.?$|javascript:)/i.test(address))
        return `${row.join('\r')}\f${tidy(address).slice(-FRAGMENT_CHARS_MAX)}`;

    const above = rows.flatMap((each, i) => {
        // A dialog that only asks is all about its question, wherever in it that stands.
        if (matches(each.container, DIALOGS) && !findIn(each.container, 'input, select, textarea, table, ul'))
            return each.plain;
        return i > own && each.worded ? each.plain[0] : [];
    });
    for (let heading = headingsAbove(reading, element); heading; heading = heading.above) above.push(heading.text);
    return `${row.join('\r')}\f${above.join('\r')}\f${row.length > 0 ? '' : nearestTexts(reading, element)}`;
}
