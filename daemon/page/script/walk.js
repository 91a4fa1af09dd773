// One pass over the rendered tree, which decides what gets a record.

/**
 * @typedef {object} WalkOptions
 * @property {number} [root] the element to start from
 * @property {number} [limit] stop after about this many characters of text
 * @property {boolean} [viewport] only what is in view
 * @property {boolean} [urls]
 * @property {boolean} [numberAll] also number the elements that get no ref
 */

/**
 * What an element hands down to its children.
 * @typedef {object} Inherited
 * @property {number} depth
 * @property {boolean} mute the text is already in an ancestor's name
 * @property {boolean} inControl
 * @property {boolean} disabled
 * @property {boolean} preformatted
 * @property {boolean} inItem its line is that of a list item or a cell
 */

/** Their children are not rendered, or are in their value. */
const LEAF_TAGS = words('input textarea img iframe frame video audio progress meter option');
/** Without a name these say nothing. */
const NEEDS_NAME = words('region form image canvas');
const REF_IF_NAMED = words('region form tabpanel application canvas');
const ALWAYS_REF = words('dialog alertdialog video audio');
/** Beyond this the stack would overflow. The HTML parser itself nests no deeper than 512. */
const NESTING_MAX = 600;

/** The letters of icon fonts mean nothing without the font. */
const ICON_GLYPHS = /\p{Co}/gu;

/** @type {Inherited} */
const OUTERMOST = { depth: 0, mute: false, inControl: false, disabled: false, preformatted: false, inItem: false };
/** Handed down in order to skip the children. */
const DONE = { ...OUTERMOST };

class Walk {
    owners = new Owners();
    nesting = 0;

    /** @param {WalkOptions} options */
    constructor(options) {
        // Reading a rule costs about as much as asking an element.
        const elements = options.limit && !options.viewport ? options.limit / 10 : Infinity;
        this.reading = new Reading(Math.min(elements, document.getElementsByTagName('*').length));
        this.records = new Records(this.reading, options);
        this.owners.note(document);
        this.view = options.viewport ? new View(this.reading.styles) : null;
    }

    /**
     * @param {Node} node
     * @param {Look} look of its parent
     * @param {Inherited} inherited
     */
    visit(node, look, inherited) {
        const type = typeOf(node);
        if (type === TEXT) {
            if (look.visible && !inherited.mute && (!this.view || this.view.showsText(node)))
                this.records.addText(transformed(/** @type {Text} */ (node).data, look.transform), inherited);
        } else if (type === ELEMENT && (this.owners.of.size === 0 || !this.owners.of.has(node)))
            this.visitElement(/** @type {Element} */ (node), look, inherited);
    }

    /**
     * @param {Element} element
     * @param {string} pseudo
     * @param {Inherited} inherited
     */
    visitGenerated(element, pseudo, inherited) {
        if (inherited.mute || this.records.full) return;
        const text = generatedText(element, pseudo).replace(ICON_GLYPHS, '');
        if (text && (!this.view || this.view.shows(element))) this.records.addText(text, inherited);
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {Look} look
     * @param {Inherited} inherited
     */
    visitChildren(element, tag, look, inherited) {
        const { records } = this;
        if (this.nesting >= NESTING_MAX) return records.addText(' (nested too deeply to read) ', inherited);
        this.nesting++;

        const root = look.unindexed ? shadowOf(element) : null;
        if (root) this.owners.note(root);
        if (look.traits & GENERATES) this.visitGenerated(element, '::before', inherited);
        if (tag === 'slot' || tag === 'details') {
            const closed = tag === 'details' && attribute(element, 'open') === null;
            for (const each of closed ? [findIn(element, ':scope > summary')] : childrenOf(element))
                if (each && !records.full) this.visit(each, look, inherited);
        } else if (root || this.view || firstElementOf(element)) {
            if (!root) hosts.consider(element, tag, this.view ? loneTextOf(element) : null);
            for (let child = firstChildOf(root ?? element); child && !records.full; child = nextOf(child))
                this.visit(child, look, inherited);
        } else {
            // Each node that a script touches costs an object, so lone text is read from its element.
            const text = textOf(element);
            hosts.consider(element, tag, text);
            if (look.visible && !inherited.mute) records.addText(transformed(text, look.transform), inherited);
        }
        if (look.traits & GENERATES) this.visitGenerated(element, '::after', inherited);
        if (this.owners.of.size > 0)
            for (const owned of this.owners.ownedBy(element)) if (!records.full) this.visitApart(owned, inherited);
        this.nesting--;
    }

    /**
     * For an element whose parent the walk has not come through.
     * @param {Element} element
     * @param {Inherited} inherited
     */
    visitApart(element, inherited) {
        const parent = parentOf(element);
        this.visitElement(element, parent && this.reading.styles.lookOf(parent, tagOf(parent), null), inherited);
    }

    /**
     * @param {Element} element
     * @param {Look | null} around
     * @param {Inherited} outer
     */
    visitElement(element, around, outer) {
        const { records, view } = this;
        const tag = tagOf(element);
        if (tag === 'br') return records.addText('\n', outer);
        if (NEVER_TEXT.has(tag)) return;

        const look = this.reading.styles.lookOf(element, tag, around);
        const { display, inline, breaks, style } = look;
        if (display === '') hosts.suspect(parentOf(element));
        if (display === 'none' || display === '') return;
        const notable = (look.traits & NOTABLE) !== 0;
        if ((notable && isLeftOut(element)) || (view && !inline && view.skips(element))) return;

        let inner = tag === 'pre' || notable ? inherit(element, tag, outer) : outer;
        if (breaks || tag === 'label') records.endText();
        else if (!inline) records.addText(' ', outer);
        else if (tag === 'sup' && look.visible) records.beginExponent(element, outer);

        if (look.visible && (!view || view.shows(element))) {
            const role = notable || tag === 'body' ? roleOf(element, tag) : nativeRole(element, tag);
            const invites =
                (look.cursor !== around?.cursor && !outer.inControl && INVITING_CURSORS.has(look.cursor)) ||
                (notable && invitesInput(element));
            const scrolls = !inline && style !== null && isScrollPane(element, style);
            if (tag === 'label') inner = this.visitLabel(/** @type {HTMLLabelElement} */ (element), invites, inner);
            else if (role || invites || scrolls || notable)
                inner = this.visitLine(element, tag, role, invites, scrolls, inner, look);
            if (tag === 'img') this.visitAreas(element, outer);
        }
        if (inner !== DONE && !(style && (LEAF_TAGS.has(tag) || (!inline && style.contentVisibility === 'hidden'))))
            this.visitChildren(element, tag, look, inner);

        if (breaks || tag === 'label' || inner.depth !== outer.depth) records.endText();
        else if (!inline) records.addText(' ', outer);
    }

    /**
     * A label stands in for a control that is styled away, and is otherwise only text.
     * @param {HTMLLabelElement} label
     * @param {boolean} invites
     * @param {Inherited} inherited
     */
    visitLabel(label, invites, inherited) {
        const control = label.control;
        if (!control) return this.visitLine(label, 'label', roleOf(label), invites, false, inherited);
        const styledAway = matches(control, '[type=checkbox], [type=radio], [type=file]') && !isRendered(control);
        if (styledAway && this.reading.labelsOf(control).find(isRendered) === label)
            this.visitLine(control, 'input', roleOf(control), false, false, inherited);
        return { ...inherited, inControl: true };
    }

    /**
     * @param {Element} image
     * @param {Inherited} inherited
     */
    visitAreas(image, inherited) {
        const map = attribute(image, 'usemap')?.slice(1);
        for (const area of map ? rootOf(image).querySelectorAll(`map[name="${CSS.escape(map)}"] area[href]`) : [])
            this.visitLine(area, 'area', 'link', false, false, inherited);
    }

    /**
     * Adds the element's record, if it needs one. Returns what its children inherit, or DONE to skip them.
     * @param {Element} element
     * @param {string} tag
     * @param {string} givenRole
     * @param {boolean} invites
     * @param {boolean} scrolls
     * @param {Inherited} inherited
     * @param {Look} [look]
     * @returns {Inherited}
     */
    visitLine(element, tag, givenRole, invites, scrolls, inherited, look) {
        const control = CONTROL_ROLES.has(givenRole);
        const { role, name } = identify(this.reading, element, tag, givenRole, invites && !scrolls, look);
        const { nameIsContent, nameHidesLines } = this.reading;
        const operable = control || invites || scrolls || ALWAYS_REF.has(role) || (!!name && REF_IF_NAMED.has(role));
        const needless = role === 'generic' || NEEDS_NAME.has(role) || (role === 'list' && inherited.inItem);
        const silent = inherited.mute || (name === '' && needless);
        if (!operable && silent && role !== 'iframe') return inherited;

        const hasRef = operable && !(tag === 'option' && matches(element, 'select:not([multiple], [size]) *'));
        const stateful = !look || (look.traits & STATEFUL) !== 0 || STATEFUL_TAGS.has(tag) || tag.includes('-');
        const states =
            statesOf(element, role, stateful, control && inherited.disabled) + (scrolls ? ' scrollable' : '');
        const value = shownValue(element, role);
        this.records.addLine(element, inherited.depth, { role, name, hasRef, states, value });

        if (nameIsContent && !nameHidesLines) {
            if (tag !== 'a') hosts.consider(element, tag, loneTextOf(element));
            return DONE;
        }
        const mute = inherited.mute || nameIsContent || (value !== '' && TEXT_ROLES.has(role));
        const inner = {
            depth: inherited.depth + 1,
            mute,
            inControl: control || inherited.inControl,
            disabled: inherited.disabled,
            preformatted: inherited.preformatted,
            inItem: role === 'listitem' || role === 'cell',
        };
        return tag === 'select' || tag === 'optgroup' ? this.visitOptions(element, { ...inner, mute: false }) : inner;
    }

    /**
     * The options of a closed list are not rendered, and can be chosen all the same.
     * @param {Element} parent
     * @param {Inherited} inherited
     */
    visitOptions(parent, inherited) {
        if (this.nesting >= NESTING_MAX) return DONE;
        this.nesting++;
        for (let child = firstElementOf(parent); child && !this.records.full; child = nextElementOf(child)) {
            const tag = tagOf(child);
            if (attribute(child, 'hidden') !== null) continue;
            if (tag !== 'option' && tag !== 'optgroup') this.visitOptions(child, inherited);
            else this.visitLine(child, tag, nativeRole(child, tag), false, false, inherited);
        }
        this.nesting--;
        return DONE;
    }
}

/**
 * What an element hands down, apart from what its line adds.
 * @param {Element} element
 * @param {string} tag
 * @param {Inherited} outer
 * @returns {Inherited}
 */
function inherit(element, tag, outer) {
    const disabled = outer.disabled || attribute(element, 'aria-disabled') === 'true';
    return { ...outer, disabled, preformatted: outer.preformatted || tag === 'pre' };
}

/** @param {Element} element */
function isLeftOut(element) {
    if (attribute(element, 'inert') !== null) return true;
    if (attribute(element, 'aria-hidden') !== 'true') return false;
    // What is hidden only from screen readers is there for the eye, unless it is an icon, or lies behind a dialog.
    if (!WORDED.test(textOf(element)) && !matches(element, `${NATIVE_CONTROLS}, :has(${NATIVE_CONTROLS}, iframe)`))
        return true;
    const dialogs = [...document.querySelectorAll('[role=dialog], [role=alertdialog], [aria-modal=true]')];
    return dialogs.some((each) => isRendered(each) && !matches(each, '[aria-hidden=true], [aria-hidden=true] *'));
}

/** What an element in the middle of the page is handed. @param {Element | null} parent */
function inheritedFrom(parent) {
    return {
        ...OUTERMOST,
        disabled: closest(parent, (each) => attribute(each, 'aria-disabled') === 'true') !== null,
        preformatted: closest(parent, (each) => tagOf(each) === 'pre') !== null,
    };
}

/** @param {WalkOptions} options */
function walk(options) {
    const root = options.root ? elementOf(options.root) : (modalDialog() ?? document.documentElement);
    const walker = new Walk(options);

    hosts.begin();
    if (root) walker.visitApart(root, inheritedFrom(parentOf(root)));
    walker.records.endText();
    activity.listen();
    return {
        url: location.href,
        title: documentTitle(),
        records: walker.records.all,
        stopped: walker.records.full,
        passwordNames: [...passwordNames],
        ...(options.viewport ? scrollExtent() : {}),
    };
}
