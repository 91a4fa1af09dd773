// The walk for reading a page as a document. Its records are those of records.js with other roles, and its text keeps
// the spaces at its ends. A "block" has no children: it only parts the text before it from the text after it,
// where no element of BLOCK_ROLES does.

const PROSE_ROLES = new Map(
    Object.entries({
        heading: 'h1 h2 h3 h4 h5 h6',
        list: 'ul ol menu',
        listitem: 'li',
        quote: 'blockquote',
        pre: 'pre',
        separator: 'hr',
        table: 'table',
        row: 'tr',
        cell: 'td th',
        iframe: 'iframe frame',
        link: 'a',
        image: 'img',
        strong: 'strong b',
        emphasis: 'em i',
        deletion: 'del s',
        code: 'code kbd samp tt',
    }).flatMap(([role, tags]) => tags.split(' ').map((tag) => [tag, role])),
);
const PROSE_ARIA_ROLES = new Map([
    ...['heading', 'list', 'listitem', 'table', 'row', 'cell'].map((role) => /** @type {const} */ ([role, role])),
    ['grid', 'table'],
    ['treegrid', 'table'],
    ['gridcell', 'cell'],
    ['columnheader', 'cell'],
    ['rowheader', 'cell'],
    ['presentation', ''],
    ['none', ''],
]);
/** A walk may stop inside these, since what follows does not change how their start is written. */
const DIVISIBLE_ROLES = words('list listitem quote');
const BLOCK_ROLES = words('heading list listitem quote pre separator table row cell');
const MARKING_ROLES = words('strong emphasis deletion code');
const UNTIDY_SPACE = /[^\S ]| {2}/;
const TABLE_SELECTOR = 'table, [role=table], [role=grid], [role=treegrid]';

/** Whether a table only lays out what no cell of Markdown could hold. @param {Element} table */
const isLayout = (table) =>
    findIn(table, `${TABLE_SELECTOR}, iframe, pre`) ||
    (findIn(table, 'li, h1, h2, h3') && !findIn(table, 'th, [role=columnheader]'));

class ProseRecords extends Records {
    /** How many elements are open that must be read to their end. */
    indivisible = 0;
    parted = true;

    /** @type {Records['addText']} */
    addText(text, inherited) {
        this.text += inherited.preformatted || !UNTIDY_SPACE.test(text) ? text : text.replace(/\s+/g, ' ');
        this.textDepth = inherited.depth;
        this.textPreformatted = inherited.preformatted;
    }

    endText() {
        const { text } = this;
        this.text = '';
        if (text === '' || (this.parted && !this.textPreformatted && text.trim() === '')) return;
        this.all += `${this.textDepth}\t\t${field(text)}\n`;
        this.size += text.length;
        this.parted = false;
    }

    /**
     * @param {number} depth
     * @param {string} role
     * @param {string} rest the further fields
     */
    addElement(depth, role, rest = '') {
        this.endText();
        this.all += `${depth}\t${role}${rest}\n`;
        this.parted = BLOCK_ROLES.has(role);
    }

    /**
     * @param {number} depth
     * @param {string} role of the element that begins or ends here
     */
    part(depth, role) {
        if (!this.textPreformatted && this.text.trim() === '') this.text = '';
        this.endText();
        if (!this.parted && !BLOCK_ROLES.has(role)) this.addElement(depth, 'block');
        this.parted = true;
        this.full ||= this.size > this.limit && this.indivisible === 0;
    }
}

/**
 * The fields after the role. What Markdown needs to know goes into the states.
 * @param {Element} element
 * @param {string} role
 * @param {string} address of a link
 */
function proseFields(element, role, address) {
    /** @param {string} name */
    const count = (name) => Math.max(1, parseInt(attribute(element, name) ?? '') || 1);
    switch (role) {
        case 'heading':
            return `\t\t\tlevel=${levelOf(element)}`;
        case 'list':
            return tagOf(element) === 'ol' ? `\t\t\tstart=${count('start')}` : '';
        case 'listitem':
            return attribute(element, 'value') ? `\t\t\tstart=${count('value')}` : '';
        case 'cell': {
            const header = matches(element, 'th, thead > * > td, [role=columnheader]') ? ' header=1' : '';
            return `\t\t\tcolumns=${count('colspan')} rows=${count('rowspan')}${header}`;
        }
        case 'pre': {
            const classes = [findIn(element, 'code'), element].map((each) => each && attribute(each, 'class'));
            return `\t${/\blang(?:uage)?-([\w+#-]+)/.exec(classes.join(' '))?.[1] ?? ''}`;
        }
        case 'iframe':
            return `\t\t-${numberOf(element)}`;
        case 'link':
            return `\t${tidy(attribute(element, 'aria-label') ?? '')}\t\t\t\t\t${field(address)}`;
        case 'image': {
            const source = element instanceof HTMLImageElement ? element.currentSrc || element.src : '';
            return `\t${tidy(attribute(element, 'alt') ?? '')}\t\t\t\t\t${/^https?:/.test(source) ? field(source) : ''}`;
        }
        default:
            return '';
    }
}

class ProseWalk extends Walk {
    /** It has been read ahead of its place. @type {Element | null} */
    taken = null;
    inTable = false;
    /** The marks that are open. One inside itself would be another, as four tildes open a block of code. @type {Set<string>} */
    marks = new Set();

    /** @param {WalkOptions} options */
    constructor(options) {
        super(options);
        this.prose = this.records = new ProseRecords(this.reading, options);
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {Look} look
     * @param {string} address of a link
     */
    proseRole(element, tag, look, address) {
        const given = look.traits & NOTABLE ? PROSE_ARIA_ROLES.get(attribute(element, 'role') ?? '') : undefined;
        const role = given ?? PROSE_ROLES.get(tag) ?? '';
        if (role === 'table') return isLayout(element) ? '' : role;
        if (this.marks.has(role)) return '';
        // A mark cannot reach across blocks.
        if (MARKING_ROLES.has(role) && firstElementOf(element) && findIn(element, 'p, div, li, table, pre, h1, h2, h3'))
            return '';
        if (role === 'row' || role === 'cell') return this.inTable ? role : '';
        if (role === 'link') return /^(?!javascript:|data:)./.test(address) ? role : '';
        return look.visible || !LEAF_TAGS.has(tag) ? role : '';
    }

    /** @type {Walk['visitElement']} */
    visitElement(element, around, outer) {
        const { prose } = this;
        const tag = tagOf(element);
        if (tag === 'br')
            return outer.preformatted ? prose.addText('\n', outer) : prose.addElement(outer.depth, 'break');
        if (NEVER_TEXT.has(tag) || element === this.taken) return;

        const look = this.reading.styles.lookOf(element, tag, around);
        if (look.display === '') hosts.suspect(parentOf(element));
        if (look.display === 'none' || look.display === '' || (look.traits & NOTABLE && isLeftOut(element))) return;

        const address = tag === 'a' ? prose.addressOf(element) : '';
        const role = outer.preformatted ? '' : this.proseRole(element, tag, look, address);
        this.setOff(role, look, outer);
        if (prose.full) return;
        if (tag === 'sup' && look.visible) prose.beginExponent(element, outer);
        if (role) {
            prose.addElement(outer.depth, role, proseFields(element, role, address));
            this.visitStructure(element, tag, role, look, outer);
        } else this.visitContent(element, tag, look, outer);
        this.setOff(role, look, outer);
    }

    /**
     * @param {string} role
     * @param {Look} look
     * @param {Inherited} outer
     */
    setOff(role, look, outer) {
        const { prose } = this;
        if (look.inline) return;
        if (outer.preformatted) prose.addText(look.breaks && /[^\n]$/.test(prose.text.slice(-1)) ? '\n' : '', outer);
        else if (look.breaks) prose.part(outer.depth, role);
        else prose.addText(' ', outer);
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {string} role
     * @param {Look} look
     * @param {Inherited} outer
     */
    visitStructure(element, tag, role, look, outer) {
        const { prose, inTable } = this;
        const indivisible = DIVISIBLE_ROLES.has(role) ? 0 : 1;

        prose.indivisible += indivisible;
        this.inTable ||= role === 'table';
        if (MARKING_ROLES.has(role)) this.marks.add(role);
        this.visitContent(element, tag, look, { ...outer, depth: outer.depth + 1, preformatted: role === 'pre' });
        if (BLOCK_ROLES.has(role)) prose.part(outer.depth + 1, role);
        else prose.endText();
        prose.parted = BLOCK_ROLES.has(role);
        prose.indivisible -= indivisible;
        this.inTable = inTable;
        if (MARKING_ROLES.has(role)) this.marks.delete(role);
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {Look} look
     * @param {Inherited} inherited
     */
    visitContent(element, tag, look, inherited) {
        if (tag === 'input' || tag === 'select' || tag === 'textarea') {
            const state = checkedState(element);
            const shown = state ? (state === 'true' ? '☑' : '☐') : isSecret(element) ? '' : valueOf(element, '');
            if (look.visible) this.prose.addText(shown, inherited);
        } else if (!LEAF_TAGS.has(tag) && look.style?.contentVisibility !== 'hidden')
            this.visitChildren(element, tag, look, inherited);
    }

    /** The main content comes first, and all else after a rule. @param {Element} root */
    visitPage(root) {
        /** @param {string} selector */
        const sole = (selector) => {
            const all = [...document.querySelectorAll(selector)].filter(isRendered);
            return all.length === 1 && !closest(all[0], isLeftOut) ? all[0] : null;
        };
        const main = root === document.documentElement ? (sole('main, [role=main]') ?? sole('article')) : null;
        if (main) {
            this.visitApart(main, OUTERMOST);
            this.taken = main;
            if (!this.prose.full) this.prose.addElement(0, 'rest');
        }
        if (!this.prose.full) this.visitApart(root, OUTERMOST);
    }
}

/** @param {WalkOptions} options */
function walkProse(options) {
    const root = options.root ? elementOf(options.root) : (modalDialog() ?? document.documentElement);
    const walker = new ProseWalk(options);

    hosts.begin();
    if (root) walker.visitPage(root);
    walker.records.endText();
    return {
        url: location.href,
        title: documentTitle(),
        records: walker.records.all,
        stopped: walker.records.full,
    };
}
