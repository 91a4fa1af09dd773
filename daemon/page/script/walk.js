// One pass over the rendered tree, giving a record for each line that a snapshot may show:
//
//   depth \t role \t name \t number \t states \t surroundings \t value \t address \n
//
// Text has no role. The number is negative for an element that gets no ref. Surroundings are "=" if they repeat
// those of the record before. A line break inside a field is \r, and empty fields at the end are left out.

/**
 * @typedef {object} WalkOptions
 * @property {number} [root] the element to start from
 * @property {number} [limit] stop after about this many characters of text
 * @property {boolean} [viewport] only what is in view
 * @property {boolean} [urls]
 * @property {boolean} [numberAll] also number the elements that get no ref
 */

/** What an element hands down to its children. */
/**
 * @typedef {object} Inherited
 * @property {number} depth
 * @property {string} cursor
 * @property {boolean} visible
 * @property {boolean} mute the text is already in an ancestor's name
 * @property {boolean} inControl
 * @property {boolean} disabled
 * @property {boolean} preformatted
 */

/** Their children are not rendered, or are in their value. */
const LEAF_TAGS = words('input textarea img iframe frame video audio progress meter option');
/** Without a name these say nothing. */
const NEEDS_NAME = words('region form image canvas');
const REF_IF_NAMED = words('region form tabpanel application canvas');
const ALWAYS_REF = words('dialog alertdialog video audio');
/** Beyond this the stack would overflow. The HTML parser itself nests no deeper than 512. */
const NESTING_MAX = 1200;

/** @param {string} text */
const field = (text) => text.replace(/\r\n?|\n/g, '\r').replace(/\t/g, '    ');

class Walk {
    reading = new Reading();
    records = '';
    size = 0;
    stopped = false;
    nesting = 0;
    /** Inline text that has no record yet, and what it inherits. */
    text = '';
    textDepth = 0;
    textPreformatted = false;
    lastSurroundings = '';
    /** @type {Map<Element, Element>} */
    owners = new Map();

    /** @param {WalkOptions} options */
    constructor(options) {
        this.options = options;
        this.limit = options.limit || Infinity;
        this.view = options.viewport ? new View() : null;
        this.noteOwners(document);
    }

    /** @param {Document | ShadowRoot} root */
    noteOwners(root) {
        for (const owner of root.querySelectorAll('[aria-owns]'))
            for (const owned of isRendered(owner) ? referenced(owner, 'aria-owns') : []) {
                /** @type {Element | null} */
                let above = owner;
                while (above && above !== owned) above = this.owners.get(above) ?? parentOf(above);
                if (!above && !this.owners.has(owned)) this.owners.set(owned, owner);
            }
    }

    flush() {
        if (this.text === '') return;
        const text = this.textPreformatted ? field(this.text.replace(/^\s*\n/, '').trimEnd()) : tidy(this.text);
        this.text = '';
        if (text !== '') this.add(`${this.textDepth}\t\t${text}\n`, text.length);
    }

    /**
     * @param {string} record
     * @param {number} size
     */
    add(record, size) {
        this.records += record;
        this.size += size + 3;
        if (this.size > this.limit) this.stopped = true;
    }

    /**
     * @param {string} text
     * @param {Inherited} inherited
     */
    addText(text, inherited) {
        this.text += text;
        this.textDepth = inherited.depth;
        this.textPreformatted = inherited.preformatted;
    }

    /**
     * @param {Node} node
     * @param {Inherited} inherited
     */
    visit(node, inherited) {
        const type = typeOf(node);
        if (type === TEXT) {
            if (inherited.visible && !inherited.mute && (!this.view || this.view.showsText(node)))
                this.addText(/** @type {Text} */ (node).data, inherited);
        } else if (type === ELEMENT && (this.owners.size === 0 || !this.owners.has(/** @type {Element} */ (node))))
            this.visitElement(/** @type {Element} */ (node), inherited);
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {Inherited} inherited
     */
    visitChildren(element, tag, inherited) {
        if (this.nesting > NESTING_MAX) return this.addText(' (nested too deeply to read) ', inherited);
        this.nesting++;

        const root = shadowOf(element);
        if (root) this.noteOwners(root);
        if (tag === 'slot' || tag === 'details') {
            const closed = tag === 'details' && attribute(element, 'open') === null;
            for (const child of closed ? [findIn(element, ':scope > summary')] : childrenOf(element))
                if (child && !this.stopped) this.visit(child, inherited);
        } else {
            let child = firstChildOf(root ?? element);
            if (!root) hosts.consider(element, tag, child);
            for (; child && !this.stopped; child = nextOf(child)) this.visit(child, inherited);
        }
        if (this.owners.size > 0)
            for (const owned of referenced(element, 'aria-owns'))
                if (this.owners.get(owned) === element && isRendered(owned)) this.visitElement(owned, inherited);
        this.nesting--;
    }

    /**
     * @param {Element} element
     * @param {Inherited} outer
     */
    visitElement(element, outer) {
        const tag = tagOf(element);
        if (NEVER_TEXT.has(tag)) return;
        if (tag === 'br') return this.addText('\n', outer);

        const style = getComputedStyle(element);
        const display = style.display;
        if (display === '') hosts.suspect(parentOf(element));
        if (display === 'none' || display === '') return;
        const inline = display === 'inline' || display === 'contents';
        const notable = matches(element, NOTABLE);
        if ((notable && isLeftOut(element)) || (this.view && !inline && this.view.skips(element))) return;

        const visible = style.visibility === 'visible';
        const cursor = style.cursor;
        let inner = outer;
        if (visible !== outer.visible || cursor !== outer.cursor || tag === 'pre' || notable)
            inner = {
                ...outer,
                visible,
                cursor,
                preformatted: outer.preformatted || tag === 'pre',
                disabled: outer.disabled || (notable && attribute(element, 'aria-disabled') === 'true'),
            };

        const breaks = !inline && !display.startsWith('inline') && !display.startsWith('ruby');
        if (breaks) this.flush();
        else if (!inline) this.addText(' ', outer);

        if (visible && (!this.view || this.view.shows(element))) {
            const role = notable || tag === 'body' ? roleOf(element, tag) : nativeRole(element, tag);
            const invites = (cursor !== outer.cursor && !outer.inControl && INVITING_CURSORS.has(cursor)) || (notable && invitesInput(element));
            const scrolls = !inline && isScrollPane(element, style);
            if (tag === 'label') inner = this.visitLabel(/** @type {HTMLLabelElement} */ (element), invites, inner);
            else if (role || invites || scrolls || notable) inner = this.visitLine(element, tag, role, invites, scrolls, inner);
            if (tag === 'img') this.visitAreas(element, outer);
        }
        if (inner !== DONE && !LEAF_TAGS.has(tag) && (inline || style.contentVisibility !== 'hidden'))
            this.visitChildren(element, tag, inner);

        if (breaks || inner.depth !== outer.depth) this.flush();
        else if (!inline) this.addText(' ', outer);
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
        if (matches(control, '[type=checkbox], [type=radio], [type=file]') && !isRendered(control) && this.reading.labelsOf(control).find(isRendered) === label)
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
        const hasRef = control || invites || scrolls || ALWAYS_REF.has(role) || (name !== '' && REF_IF_NAMED.has(role));
        if (!hasRef && (inherited.mute || (name === '' && (role === 'generic' || NEEDS_NAME.has(role)))) && role !== 'iframe') return inherited;

        this.flush();
        const inDropdown = tag === 'option' && matches(element, 'select:not([multiple], [size]) *');
        const states = statesOf(element, role, control && inherited.disabled) + (scrolls ? ' scrollable' : '');
        const value = shownValue(element, role);
        this.addRecord(element, inherited.depth, role, name, hasRef && !inDropdown, states, value);

        if (tag === 'select') return this.visitOptions(/** @type {HTMLSelectElement} */ (element), inherited);
        if (nameIsContent && !nameHidesLines) {
            hosts.consider(element, tag, firstChildOf(element));
            return DONE;
        }
        const mute = nameIsContent || value !== '' || (role === 'image' && tag !== 'svg');
        return { ...inherited, depth: inherited.depth + 1, mute: mute || inherited.mute, inControl: control || inherited.inControl };
    }

    /**
     * @param {HTMLSelectElement} select
     * @param {Inherited} inherited
     */
    visitOptions(select, inherited) {
        for (const option of select.options)
            if (!option.hidden && !this.stopped) this.visitLine(option, 'option', 'option', false, false, { ...inherited, depth: inherited.depth + 1, mute: false });
        return DONE;
    }

    /**
     * @param {Element} element
     * @param {number} depth
     * @param {string} role
     * @param {string} name
     * @param {boolean} hasRef
     * @param {string} states
     * @param {string} value
     */
    addRecord(element, depth, role, name, hasRef, states, value) {
        let record = `${depth}\t${role}\t${name}`;
        if (hasRef) {
            const surroundings = surroundingsOf(this.reading, element, role);
            record += `\t${numberOf(element)}\t${states}\t${surroundings === this.lastSurroundings ? '=' : surroundings}`;
            this.lastSurroundings = surroundings;
        } else if (role === 'iframe' || this.options.numberAll) record += `\t-${numberOf(element)}\t${states}\t`;
        else if (states || value) record += `\t\t${states}\t`;

        const address = this.options.urls && role === 'link' && 'href' in element && typeof element.href === 'string' ? element.href : '';
        if (value || address) record += `\t${field(value)}\t${field(address)}`;
        this.add(`${record}\n`, name === '' && !hasRef ? -3 : role.length + name.length + value.length + (hasRef ? 6 : 0));
    }
}

/** @type {Inherited} */
const DONE = { depth: 0, cursor: 'auto', visible: true, mute: false, inControl: false, disabled: false, preformatted: false };

/** @param {Element} element */
function isLeftOut(element) {
    if (attribute(element, 'inert') !== null) return true;
    if (attribute(element, 'aria-hidden') !== 'true') return false;
    // What is hidden only from screen readers is still there for the eye, unless it is an icon, or lies behind a dialog.
    if (!/[\p{L}\p{N}]/u.test(textOf(element)) && !matches(element, `${NATIVE_CONTROLS}, :has(${NATIVE_CONTROLS}, iframe)`)) return true;
    const dialogs = [...document.querySelectorAll('[role=dialog], [role=alertdialog], [aria-modal=true]')];
    return dialogs.some((dialog) => isRendered(dialog) && !matches(dialog, '[aria-hidden=true], [aria-hidden=true] *'));
}

/**
 * The role and the name on an element's line.
 * @param {Reading} reading
 * @param {Element} element
 * @param {string} tag
 * @param {string} role
 * @param {boolean} clickable whether it is operable for another reason than its role or scrolling
 */
function identify(reading, element, tag, role, clickable) {
    // Something clickable needs a name to be told by, which for most roles does not come from content.
    const borrows = clickable && !CONTROL_ROLES.has(role) && !NAME_FROM_CONTENT_ROLES.has(role) && !ALWAYS_REF.has(role);
    const name = nameOf(reading, element, borrows && role !== 'iframe' ? 'generic' : role, tag);
    if (borrows) clickables.add(element);
    else clickables.delete(element);
    return { role: role && (name || !NEEDS_NAME.has(role) || tag !== 'section') ? role : 'generic', name };
}

/** Those that the latest walk named after their content, so that describe() agrees with it. @type {WeakSet<Element>} */
const clickables = new WeakSet();

/**
 * @param {Element} element
 * @param {string} role
 */
function shownValue(element, role) {
    if (role === 'button' && element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(', ');
    return VALUE_ROLES.has(role) && !isSecret(element) ? valueOf(element, role) : '';
}

/** @param {WalkOptions} options */
function walk(options) {
    const root = options.root ? elementOf(options.root) : (modalDialog() ?? document.documentElement);
    const walker = new Walk(options);
    const parent = root && parentOf(root);

    hosts.begin();
    if (root) walker.visitElement(root, { ...DONE, cursor: parent ? getComputedStyle(parent).cursor : 'auto' });
    walker.flush();
    activity.listen();
    return {
        url: location.href,
        title: tidy(document.title),
        records: walker.records,
        stopped: walker.stopped,
        ...(options.viewport ? scrollExtent() : {}),
    };
}

/** What identity.c needs to know of one element. @param {Element} element */
function identityOf(element) {
    const reading = new Reading();
    const { role, name } = identify(reading, element, tagOf(element), roleOf(element), clickables.has(element));
    return { role, name, surroundings: surroundingsOf(reading, element, role), url: location.href };
}
