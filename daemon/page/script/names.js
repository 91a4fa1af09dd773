// Accessible names, after the W3C's "Accessible Name and Description Computation" and what browsers make of it.

const NEVER_TEXT = words('script style template noscript head title desc metadata defs');
const LABELABLE = words('input select textarea button meter output progress');
const CAPTIONS = new Map([['fieldset', 'legend'], ['table', 'caption'], ['svg', 'title']]);
/** The name of something that has no role is only a handle for it. */
const HANDLE_MAX = 80;

/**
 * @typedef {object} Naming
 * @property {Reading} reading
 * @property {Element} target what is being named
 * @property {boolean} [referenced] within aria-labelledby, which is followed only once
 * @property {boolean} [hidden] within a hidden label, whose hidden parts count
 * @property {boolean} [labelled] within a label
 */

/**
 * The text of a ::before or ::after.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
    const style = getComputedStyle(element, pseudo);
    const content = style.content;
    if (content === 'none' || content === 'normal' || style.display === 'none' || style.visibility !== 'visible') return '';

    let text = '';
    for (const [token, string, name] of content.matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|[\w-]+\((?:"[^"]*"|[^)])*\)|\//g)) {
        if (token === '/') text = ' '; // alternative text follows
        else if (name) text += attribute(element, name) ?? '';
        else if (string)
            text += string.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
    }
    if (text.startsWith(' ') && content.includes(' / ')) return `${text} `;
    return style.display === 'inline' || !text ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function contentText(element, naming) {
    let text = generatedText(element, '::before');
    for (const child of childrenOf(element)) {
        const type = typeOf(child);
        if (type === TEXT) text += /** @type {Text} */ (child).data;
        else if (type === ELEMENT) text += partText(/** @type {Element} */ (child), naming);
    }
    return text + generatedText(element, '::after');
}

/**
 * What an element adds to the name of one around it.
 * @param {Element} element
 * @param {Naming} naming
 */
function partText(element, naming) {
    const tag = tagOf(element);
    if (tag === 'br') return ' ';
    if (NEVER_TEXT.has(tag) || (element === naming.target && !naming.referenced)) return '';

    const style = getComputedStyle(element);
    const display = style.display;
    if (!naming.hidden && (display === 'none' || display === '' || style.visibility !== 'visible')) return '';

    const notable = matches(element, NOTABLE);
    const role = notable ? roleOf(element, tag) : nativeRole(element, tag);
    if (CONTROL_ROLES.has(role) || role === 'iframe' || (notable && invitesInput(element))) naming.reading.nameHidesLines = true;
    if (notable && !naming.hidden && attribute(element, 'aria-hidden') === 'true') return '';
    // The nested items of a tree or a menu are no part of their parent's name.
    if (['group', 'menu', 'tree', 'listbox'].includes(role) && !naming.referenced && tag !== 'select' && tag !== 'details') {
        naming.reading.nameHidesLines = true;
        return ' ';
    }

    const own = role || notable ? (embeddedValue(element, role) ?? authoredName(element, tag, naming)) : null;
    if (own !== null) return ` ${own} `;
    const text = contentText(element, naming);
    if (role && !text.trim()) return ` ${attribute(element, 'title') ?? ''} `;
    return display === 'inline' || display === 'contents' ? text : ` ${text} `;
}

/**
 * A control inside a label stands for its value.
 * @param {Element} element
 * @param {string} role
 */
function embeddedValue(element, role) {
    if (isSecret(element)) return '';
    return VALUE_ROLES.has(role) ? valueOf(element, role) || null : null;
}

/**
 * @param {Element[]} sources
 * @param {Naming} naming
 */
function joinedText(sources, naming) {
    const texts = sources.map((source) => {
        const inner = { ...naming, hidden: !isRendered(source) || attribute(source, 'aria-hidden') === 'true' };
        if (naming.referenced) return partText(source, inner);
        return attribute(source, 'aria-label') ?? contentText(source, inner);
    });
    return texts.join(' ').trim() || null;
}

/**
 * The name that markup gives by other means than content, or null.
 * @param {Element} element
 * @param {string} tag
 * @param {Naming} naming
 * @returns {string | null}
 */
function authoredName(element, tag, naming) {
    if (!naming.referenced && attribute(element, 'aria-labelledby')) {
        const name = joinedText(referenced(element, 'aria-labelledby'), { ...naming, referenced: true });
        if (name) return name;
    }
    const label = attribute(element, 'aria-label');
    if (label?.trim()) return label;

    if (LABELABLE.has(tag) && !naming.labelled) {
        const name = joinedText(naming.reading.labelsOf(element), { reading: naming.reading, target: element, labelled: true });
        if (name) return name;
    }
    if (element instanceof HTMLInputElement) return buttonInputName(element);
    if (tag === 'img' || tag === 'area') return attribute(element, 'alt') || null;
    if (tag === 'option' || tag === 'optgroup') return attribute(element, 'label') || (tag === 'option' ? textOf(element) : null);

    const caption = CAPTIONS.has(tag) ? findIn(element, `:scope > ${CAPTIONS.get(tag)}`) : null;
    if (!caption) return null;
    return (tag === 'svg' ? textOf(caption) : contentText(caption, naming)).trim() || null;
}

/** @param {HTMLInputElement} input */
function buttonInputName(input) {
    switch (input.type) {
        case 'button':
            return input.value || null;
        case 'submit':
            return attribute(input, 'value') ?? 'Submit';
        case 'reset':
            return attribute(input, 'value') ?? 'Reset';
        case 'image':
            return input.alt || input.value || input.title || 'Submit';
        case 'file':
            return input.title || (input.multiple ? 'Choose Files' : 'Choose File');
        default:
            return null;
    }
}

/**
 * Also sets reading.nameIsContent, if the name says all that the element's text does, and reading.nameHidesLines.
 * @param {Reading} reading
 * @param {Element} element
 * @param {string} role "generic" for what is operable without a role
 * @param {string} tag
 */
function nameOf(reading, element, role, tag = tagOf(element)) {
    const naming = { reading, target: element };
    const authored = authoredName(element, tag, naming);
    reading.nameIsContent = reading.nameHidesLines = false;
    if (authored !== null) return tidy(authored);

    if (NAME_FROM_CONTENT_ROLES.has(role) || role === 'generic') {
        const text = tidy(contentText(element, naming));
        if (role === 'generic' && text.length > HANDLE_MAX) return `${text.slice(0, HANDLE_MAX).replace(/[\ud800-\udbff]$/, '')}…`;
        reading.nameIsContent = text !== '';
        if (text) return text;
    }
    return tidy(attribute(element, 'title') || attribute(element, 'placeholder') || attribute(element, 'aria-placeholder') || '');
}
