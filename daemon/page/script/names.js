// Accessible names, after the W3C's "Accessible Name and Description Computation" and what browsers make of it.

const NEVER_TEXT = words('script style template noscript head title desc metadata defs');
const LABELABLE = words('input select textarea button meter output progress');
const CAPTIONS = new Map([
    ['fieldset', 'legend'],
    ['table', 'caption'],
    ['svg', 'title'],
]);
/** The name of something that has no role is only a handle for it. */
const HANDLE_MAX = 80;
/** A name is computed on top of the walk's own stack. */
const NAME_NESTING_MAX = 200;

/**
 * @typedef {object} Naming
 * @property {Reading} reading
 * @property {Element} target what is being named
 * @property {boolean} [referenced] within aria-labelledby, which is followed only once
 * @property {boolean} [hidden] within a hidden label, whose hidden parts count
 * @property {boolean} [labelled] within a label
 * @property {boolean} [thorough] the content of containers counts too
 */

/** Containers whose content is no part of a name around them, such as the nested items of a tree or a menu. */
const OWN_WORLDS = words(
    'alert alertdialog application article banner blockquote complementary dialog document feed figure ' +
        'form grid group image listbox log main marquee math menu menubar navigation note radiogroup search status ' +
        'tablist tabpanel timer toolbar tree treegrid',
);
const TRANSPARENT_TAGS = words('details img svg');
const WORDED = /[\p{L}\p{N}]/u;

/**
 * Only the element that is being named is asked what it owns, so no cycle of owners can arise.
 * @param {Naming} naming
 */
function ownedText(naming) {
    const { reading, target } = naming;
    if (attribute(target, 'aria-owns') === null) return '';
    reading.nameHidesLines = true;
    const owned = referenced(target, 'aria-owns').filter((each) => !isWithin(each, target) && !isWithin(target, each));
    return owned.map((each) => ` ${partText(each, naming)}`).join('');
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function contentText(element, naming, tag = tagOf(element), look = naming.reading.styles.lookOf(element, tag, null)) {
    if (naming.reading.nameNesting >= NAME_NESTING_MAX) return '…';
    naming.reading.nameNesting++;

    // A control that turns invisible keeps its name, and so its ref.
    const shown = naming.hidden || element === naming.target || look.visible;
    const assigned = tag === 'slot' ? childrenOf(element) : null;

    let text = look.traits & GENERATES ? generatedText(element, '::before') : '';
    const root = look.unindexed ? shadowOf(element) : null;
    const lone = root || assigned ? null : loneTextOf(element);
    if (lone !== null && shown) text += transformed(lone, look.transform);

    let child = lone !== null ? null : assigned ? assigned[0] : firstChildOf(root ?? element);
    for (let i = 1; child; child = assigned ? assigned[i++] : nextOf(child)) {
        const type = typeOf(child);
        if (type === TEXT && shown) text += transformed(/** @type {Text} */ (child).data, look.transform);
        else if (type === ELEMENT) text += partText(/** @type {Element} */ (child), naming, look);
    }
    naming.reading.nameNesting--;
    return look.traits & GENERATES ? text + generatedText(element, '::after') : text;
}

/**
 * Notes that the text of an element does not get into the name.
 * @param {Element} element
 * @param {Naming} naming
 */
function passOver(element, naming) {
    const text = tagOf(element) === 'svg' ? findIn(element, 'text') : WORDED.test(textOf(element));
    if (text || findIn(element, NATIVE_CONTROLS)) naming.reading.nameIsContent = false;
}

/**
 * What an element adds to the name of one around it.
 * @param {Element} element
 * @param {Naming} naming
 * @param {Look | null} outer
 */
function partText(element, naming, outer = null) {
    const tag = tagOf(element);
    if (tag === 'br' || tag === 'wbr') return ' ';
    if (NEVER_TEXT.has(tag) || (element === naming.target && !naming.referenced)) return '';

    const look = naming.reading.styles.lookOf(element, tag, outer);
    const { display } = look;
    if (!naming.hidden && (display === 'none' || display === '')) return '';

    // What is invisible may hold something that is not.
    if (!naming.hidden && !look.visible) return firstElementOf(element) ? contentText(element, naming, tag, look) : '';

    const notable = look.traits & NOTABLE;
    const role = notable ? roleOf(element, tag) : nativeRole(element, tag);
    if (CONTROL_ROLES.has(role) || role === 'iframe' || (notable && invitesInput(element)))
        naming.reading.nameHidesLines = true;

    let text = role || notable || tag === 'rt' ? substitute(element, tag, role, naming) : null;
    if (text !== null) {
        passOver(element, naming);
        if (text) return ` ${text} `;
    } else {
        text = contentText(element, naming, tag, look);
        if (role && !text.trim()) return ` ${attribute(element, 'title') ?? ''} `;
    }
    return display === 'inline' || display.startsWith('ruby') ? text : ` ${text} `;
}

/**
 * What stands in a name in place of an element's content, or null.
 * @param {Element} element
 * @param {string} tag
 * @param {string} role
 * @param {Naming} naming
 */
function substitute(element, tag, role, naming) {
    if (tag === 'rt' || (tag === 'img' && !role)) return '';
    if (!naming.hidden && attribute(element, 'aria-hidden') === 'true') return '';

    const own = embeddedValue(element, role) ?? authoredName(element, tag, naming);
    if (own !== null || naming.referenced || naming.thorough) return own;
    // A table without headers only lays out its content.
    const apart = role === 'table' ? findIn(element, 'th, caption') : OWN_WORLDS.has(role);
    return apart && !TRANSPARENT_TAGS.has(tag) ? '' : null;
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
        return attribute(source, 'aria-label') || contentText(source, inner).trim() || attribute(source, 'title');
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
        const { reading } = naming;
        const name = joinedText(reading.labelsOf(element), { reading, target: element, labelled: true });
        if (name) return name;
    }
    if (element instanceof HTMLInputElement) return buttonInputName(element);
    if (tag === 'img' || tag === 'area') return attribute(element, 'alt') || null;
    if (tag === 'option') return attribute(element, 'label') || textOf(element);
    if (tag === 'optgroup') return attribute(element, 'label');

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
 * @param {Look} look
 */
function nameOf(reading, element, role, tag = tagOf(element), look = reading.styles.lookOf(element, tag, null)) {
    const naming = { reading, target: element };
    const plain = !(look.traits & NOTABLE) && PLAIN_DISPLAYS.has(tag);
    const authored = plain ? null : authoredName(element, tag, naming);
    reading.nameIsContent = reading.nameHidesLines = false;
    if (authored !== null) return tidy(authored);

    const text = NAME_FROM_CONTENT_ROLES.has(role) || role === 'generic' ? contentName(naming, role, tag, look) : '';
    if (text || !hasAttributes(element)) return text;
    const hint = attribute(element, 'title') || attribute(element, 'placeholder');
    return tidy(hint || attribute(element, 'aria-placeholder') || '');
}

/**
 * @param {Naming} naming
 * @param {string} role
 * @param {string} tag
 * @param {Look} look
 */
function contentName(naming, role, tag, look) {
    const { reading, target } = naming;
    reading.nameIsContent = true;
    let text = tidy(contentText(target, naming, tag, look) + (look.traits & NOTABLE ? ownedText(naming) : ''));
    // Browsers leave a link around a whole article without a name, and nobody could choose among such links.
    if (!text && !reading.nameIsContent && !attribute(target, 'title')) {
        reading.nameIsContent = true;
        text = tidy(contentText(target, { ...naming, thorough: true }, tag, look));
    }

    const cut = role === 'generic' && text.length > HANDLE_MAX;
    if (cut || !text) reading.nameIsContent = false;
    return cut ? `${text.slice(0, HANDLE_MAX).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/**
 * The role and the name on an element's line.
 * @param {Reading} reading
 * @param {Element} element
 * @param {string} tag
 * @param {string} role
 * @param {boolean} clickable whether it is operable for another reason than its role or scrolling
 * @param {Look} [look]
 */
function identify(reading, element, tag, role, clickable, look) {
    // Something clickable needs a name to be told by, which for most roles does not come from content.
    const borrows =
        clickable && !CONTROL_ROLES.has(role) && !NAME_FROM_CONTENT_ROLES.has(role) && !ALWAYS_REF.has(role);
    const name = nameOf(reading, element, borrows && role !== 'iframe' ? 'generic' : role, tag, look);
    if (borrows) clickables.add(element);
    else if (!CONTROL_ROLES.has(role)) clickables.delete(element);
    return { role: role && (name || !NEEDS_NAME.has(role) || tag !== 'section') ? role : 'generic', name };
}

/** Those that the latest walk named after their content, so that describe() agrees with it. @type {WeakSet<Element>} */
const clickables = new WeakSet();

/** What identity.c needs to know of one element. @param {Element} element */
function identityOf(element) {
    const reading = new Reading();
    const { role, name } = identify(reading, element, tagOf(element), roleOf(element), clickables.has(element));
    return { role, name, surroundings: surroundingsOf(reading, element, role), url: location.href };
}
