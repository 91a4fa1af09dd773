// Roles as the browser computes them, and which of them can be operated.

const CONTROL_ROLES = words(
    'button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider ' +
        'spinbutton switch tab textbox treeitem scrollbar doc-backlink doc-biblioref doc-glossref doc-noteref',
);
const NAME_FROM_CONTENT_ROLES = words(
    'button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch tab tooltip treeitem ' +
        'doc-backlink doc-biblioref doc-glossref doc-noteref',
);
const STRUCTURE_ROLES = words(
    'alert alertdialog application article banner blockquote cell columnheader complementary contentinfo dialog ' +
        'document feed figure form grid gridcell group heading image list listitem log main marquee math menu ' +
        'menubar meter navigation note progressbar radiogroup region row rowheader search separator status table ' +
        'tablist tabpanel timer toolbar tooltip tree treegrid',
);
/** Valid roles that say nothing beyond their text. */
const SILENT_ROLES = words(
    'none presentation generic paragraph rowgroup caption code definition deletion emphasis insertion mark strong ' +
        'subscript superscript term time',
);

const TAG_ROLES = new Map(
    Object.entries({
        article: 'article',
        aside: 'complementary',
        blockquote: 'blockquote',
        button: 'button',
        details: 'group',
        dialog: 'dialog',
        fieldset: 'group',
        figure: 'figure',
        form: 'form',
        h1: 'heading',
        h2: 'heading',
        h3: 'heading',
        h4: 'heading',
        h5: 'heading',
        h6: 'heading',
        iframe: 'iframe',
        frame: 'iframe',
        li: 'listitem',
        main: 'main',
        math: 'math',
        menu: 'list',
        meter: 'meter',
        nav: 'navigation',
        ol: 'list',
        optgroup: 'group',
        option: 'option',
        output: 'status',
        progress: 'progressbar',
        search: 'search',
        section: 'region',
        table: 'table',
        td: 'cell',
        textarea: 'textbox',
        tr: 'row',
        ul: 'list',
        video: 'video',
        audio: 'audio',
        canvas: 'canvas',
        svg: 'image',
    }),
);
const INPUT_ROLES = new Map(
    Object.entries({
        button: 'button',
        checkbox: 'checkbox',
        file: 'button',
        image: 'button',
        number: 'spinbutton',
        radio: 'radio',
        range: 'slider',
        reset: 'button',
        search: 'searchbox',
        submit: 'button',
    }),
);

const NAMED = '[aria-label], [aria-labelledby], [title]:not([title=""])';
const NATIVE_CONTROLS = 'a[href],button,input,select,textarea,summary';

/** @param {HTMLInputElement} input */
function inputRole(input) {
    const role = INPUT_ROLES.get(input.type) ?? 'textbox';
    return input.list && ['textbox', 'searchbox', 'spinbutton'].includes(role) ? 'combobox' : role;
}

/**
 * @param {Element} element
 * @param {string} tag
 * @returns {string}
 */
function nativeRole(element, tag) {
    switch (tag) {
        case 'a':
        case 'area':
            if (attribute(element, 'href') !== null) return 'link';
            return (attribute(element, 'xlink:href') ?? attribute(element, 'onclick')) === null ? '' : 'link';
        case 'input':
            return element instanceof HTMLInputElement ? inputRole(element) : '';
        case 'select':
            if (!(element instanceof HTMLSelectElement)) return '';
            return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
        case 'img':
            return attribute(element, 'alt') === '' && !matches(element, NAMED) ? '' : 'image';
        case 'summary':
            return matches(element, 'details > summary:first-of-type') ? 'button' : '';
        case 'th':
            return matches(element, '[scope=row], :has(~ td):not([scope=col], thead *)') ? 'rowheader' : 'columnheader';
        case 'header':
        case 'footer':
            if (matches(element, ':is(article, aside, main, nav, section) *')) return '';
            return tag === 'header' ? 'banner' : 'contentinfo';
        default:
            return TAG_ROLES.get(tag) ?? '';
    }
}

/** @param {Element} element */
function isEditingHost(element) {
    if (attribute(element, 'contenteditable') === null)
        return element === document.body && document.designMode === 'on';
    const parent = parentOf(element);
    return matches(element, ':read-write') && !(parent && matches(parent, ':read-write'));
}

/**
 * Empty for an element that has no role worth a line.
 * @param {Element} element
 * @param {string} tag
 */
function roleOf(element, tag = tagOf(element)) {
    const native = nativeRole(element, tag);
    if (native === 'iframe') return native;
    for (const token of attribute(element, 'role')?.toLowerCase().split(/\s+/) ?? []) {
        const role = token === 'img' ? 'image' : token;
        if (CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role)) return role;
        // What takes the focus cannot give up its role.
        if (SILENT_ROLES.has(role) && !CONTROL_ROLES.has(native)) return '';
    }
    return !CONTROL_ROLES.has(native) && isEditingHost(element) ? 'textbox' : native;
}

/** @param {Element} element */
const isControl = (element) => CONTROL_ROLES.has(roleOf(element));

/** Whether attributes alone make the element operable. @param {Element} element */
function invitesInput(element) {
    if (matches(element, '[onclick]:not(body, html), [draggable=true]')) return true;
    return parseInt(attribute(element, 'tabindex') ?? '') >= 0;
}

const INVITING_CURSORS = words('pointer grab move col-resize row-resize ew-resize ns-resize');

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isScrollPane(element, style) {
    const overflow = style.overflow;
    if (!overflow.includes('auto') && !overflow.includes('scroll')) return false;
    // The overflow of the body belongs to the viewport, unless the root has its own.
    const root = document.documentElement;
    if (element === root || (element === document.body && getComputedStyle(root).overflow === 'visible')) return false;
    return (
        (scrollRoom(element, true) > 1 && /auto|scroll/.test(style.overflowY)) ||
        (scrollRoom(element, false) > 1 && /auto|scroll/.test(style.overflowX))
    );
}
