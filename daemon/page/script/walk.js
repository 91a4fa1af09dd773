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
 * @property {string} cursor
 * @property {boolean} visible
 * @property {boolean} mute the text is already in an ancestor's name
 * @property {boolean} inControl
 * @property {boolean} disabled
 * @property {boolean} preformatted
 * @property {string} transform
 */

/** Their children are not rendered, or are in their value. */
const LEAF_TAGS = words('input textarea img iframe frame video audio progress meter option');
/** Without a name these say nothing. */
const NEEDS_NAME = words('region form image canvas');
const REF_IF_NAMED = words('region form tabpanel application canvas');
const ALWAYS_REF = words('dialog alertdialog video audio');
/** Beyond this the stack would overflow. The HTML parser itself nests no deeper than 512. */
const NESTING_MAX = 1200;

/** The letters of icon fonts mean nothing without the font. */
const ICON_GLYPHS = /\p{Co}/gu;

/** @type {Inherited} */
const OUTERMOST = {
    depth: 0, cursor: 'auto', visible: true, mute: false, inControl: false, disabled: false, preformatted: false,
    transform: 'none',
};
/** Handed down in order to skip the children. */
const DONE = { ...OUTERMOST };

class Walk {
    reading = new Reading();
    owners = new Owners();
    nesting = 0;

    /** @param {WalkOptions} options */
    constructor(options) {
        this.records = new Records(this.reading, options);
        this.enter(document);
        this.view = options.viewport ? new View() : null;
        // Where the rules cannot be read, a small page can afford to ask every element.
        this.asksAll = styleRules.incomplete && isSmallPage();
    }

    /** @param {Document | ShadowRoot} root */
    enter(root) {
        this.owners.note(root);
        styleRules.update(root);
    }

    /**
     * @param {Node} node
     * @param {Inherited} inherited
     */
    visit(node, inherited) {
        const type = typeOf(node);
        if (type === TEXT) {
            if (inherited.visible && !inherited.mute && (!this.view || this.view.showsText(node)))
                this.records.addText(transformed(/** @type {Text} */ (node).data, inherited.transform), inherited);
        } else if (type === ELEMENT && (this.owners.of.size === 0 || !this.owners.of.has(node)))
            this.visitElement(/** @type {Element} */ (node), inherited);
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
     * @param {boolean} styled whether a rule may give it text
     * @param {Inherited} inherited
     */
    visitChildren(element, tag, styled, inherited) {
        const { records } = this;
        if (this.nesting > NESTING_MAX) return records.addText(' (nested too deeply to read) ', inherited);
        this.nesting++;

        const root = shadowOf(element);
        let child = firstChildOf(root ?? element);
        const generates = styled || root || (!child && styleRules.incomplete);
        if (root) this.enter(root);
        if (generates) this.visitGenerated(element, '::before', inherited);
        if (tag === 'slot' || tag === 'details') {
            const closed = tag === 'details' && attribute(element, 'open') === null;
            for (const each of closed ? [findIn(element, ':scope > summary')] : childrenOf(element))
                if (each && !records.full) this.visit(each, inherited);
        } else {
            if (!root) hosts.consider(element, tag, child);
            for (; child && !records.full; child = nextOf(child)) this.visit(child, inherited);
        }
        if (generates) this.visitGenerated(element, '::after', inherited);
        if (this.owners.of.size > 0)
            for (const owned of this.owners.ownedBy(element)) if (!records.full) this.visitElement(owned, inherited);
        this.nesting--;
    }

    /**
     * @param {Element} element
     * @param {Inherited} outer
     */
    visitElement(element, outer) {
        const { records, view } = this;
        const tag = tagOf(element);
        if (NEVER_TEXT.has(tag)) return;
        if (tag === 'br') return records.addText('\n', outer);

        const style = getComputedStyle(element);
        const display = style.display;
        if (display === '') hosts.suspect(parentOf(element));
        if (display === 'none' || display === '') return;
        const inline = display === 'inline' || display === 'contents';
        const notable = matches(element, NOTABLE);
        if ((notable && isLeftOut(element)) || (view && !inline && view.skips(element))) return;

        const styled = this.asksAll || styleRules.concern(element, tag);
        let inner = inherit(element, tag, style, notable, styled, outer);
        const breaks = !inline && !display.startsWith('inline') && !display.startsWith('ruby');
        if (breaks || tag === 'label') records.endText();
        else if (!inline) records.addText(' ', outer);

        if (inner.visible && (!view || view.shows(element))) {
            const role = notable || tag === 'body' ? roleOf(element, tag) : nativeRole(element, tag);
            const invites =
                (inner.cursor !== outer.cursor && !outer.inControl && INVITING_CURSORS.has(inner.cursor)) ||
                (notable && invitesInput(element));
            const scrolls = !inline && isScrollPane(element, style);
            if (tag === 'label') inner = this.visitLabel(/** @type {HTMLLabelElement} */ (element), invites, inner);
            else if (role || invites || scrolls || notable)
                inner = this.visitLine(element, tag, role, invites, scrolls, inner);
            if (tag === 'img') this.visitAreas(element, outer);
        }
        if (inner !== DONE && !LEAF_TAGS.has(tag) && (inline || style.contentVisibility !== 'hidden'))
            this.visitChildren(element, tag, styled, inner);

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
     * @returns {Inherited}
     */
    visitLine(element, tag, givenRole, invites, scrolls, inherited) {
        const control = CONTROL_ROLES.has(givenRole);
        const { role, name } = identify(this.reading, element, tag, givenRole, invites && !scrolls);
        const { nameIsContent, nameHidesLines } = this.reading;
        const operable = control || invites || scrolls || ALWAYS_REF.has(role) || (!!name && REF_IF_NAMED.has(role));
        const silent = inherited.mute || (name === '' && (role === 'generic' || NEEDS_NAME.has(role)));
        if (!operable && silent && role !== 'iframe') return inherited;

        const hasRef = operable && !(tag === 'option' && matches(element, 'select:not([multiple], [size]) *'));
        const states = statesOf(element, role, control && inherited.disabled) + (scrolls ? ' scrollable' : '');
        const value = shownValue(element, role);
        this.records.addLine(element, inherited.depth, { role, name, hasRef, states, value });

        if (nameIsContent && !nameHidesLines) {
            hosts.consider(element, tag, firstChildOf(element));
            return DONE;
        }
        const mute = inherited.mute || nameIsContent || (value !== '' && TEXT_ROLES.has(role));
        const inner = { ...inherited, depth: inherited.depth + 1, mute, inControl: control || inherited.inControl };
        return tag === 'select' || tag === 'optgroup' ? this.visitOptions(element, { ...inner, mute: false }) : inner;
    }

    /**
     * The options of a closed list are not rendered, and can be chosen all the same.
     * @param {Element} parent
     * @param {Inherited} inherited
     */
    visitOptions(parent, inherited) {
        for (let child = firstElementOf(parent); child && !this.records.full; child = nextElementOf(child)) {
            const tag = tagOf(child);
            if (attribute(child, 'hidden') !== null) continue;
            if (tag !== 'option' && tag !== 'optgroup') this.visitOptions(child, inherited);
            else this.visitLine(child, tag, nativeRole(child, tag), false, false, inherited);
        }
        return DONE;
    }
}

/**
 * What an element hands down, apart from what its line adds. Mostly that is what it was handed.
 * @param {Element} element
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 * @param {boolean} notable
 * @param {boolean} styled
 * @param {Inherited} outer
 * @returns {Inherited}
 */
function inherit(element, tag, style, notable, styled, outer) {
    const visible = style.visibility === 'visible';
    const cursor = style.cursor;
    const transform = styled || outer.transform !== 'none' ? style.textTransform : 'none';
    const same = visible === outer.visible && cursor === outer.cursor && transform === outer.transform;
    if (same && tag !== 'pre' && !notable) return outer;

    const disabled = outer.disabled || (notable && attribute(element, 'aria-disabled') === 'true');
    return { ...outer, visible, cursor, transform, disabled, preformatted: outer.preformatted || tag === 'pre' };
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
    if (!parent) return OUTERMOST;
    const { cursor, textTransform } = getComputedStyle(parent);
    return {
        ...OUTERMOST,
        cursor,
        transform: textTransform,
        disabled: closest(parent, (each) => attribute(each, 'aria-disabled') === 'true') !== null,
        preformatted: closest(parent, (each) => tagOf(each) === 'pre') !== null,
    };
}

/** @param {WalkOptions} options */
function walk(options) {
    const root = options.root ? elementOf(options.root) : (modalDialog() ?? document.documentElement);
    const walker = new Walk(options);

    hosts.begin();
    if (root) walker.visitElement(root, inheritedFrom(parentOf(root)));
    walker.records.endText();
    activity.listen();
    return {
        url: location.href,
        title: tidy(document.title),
        records: walker.records.all,
        stopped: walker.records.full,
        ...(options.viewport ? scrollExtent() : {}),
    };
}
