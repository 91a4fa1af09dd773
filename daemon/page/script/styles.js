// What the style sheets tell about a page: which elements may have text from CSS, and which may be fixed.
//
// Asking every element about its ::before and ::after would double the cost of a walk. The style sheets say which
// elements are worth asking: each rule is filed under the class, tag or attribute that its subject must have. The
// index only grows, since a needless entry costs no more than a question.

const NO_TEXT = new Set(['', 'none', 'normal', 'initial', 'unset', '""']);

const styleRules = {
    /** @type {Set<string>} */
    classes: new Set(),
    tags: words('q'),
    /** @type {Set<string>} */
    attributes: new Set(),
    universal: false,
    /** The selectors of what may be in view though its parent is not. */
    floating: new Set(['[style*=fixed]', '[role=dialog]', 'dialog[open]', '[popover]']),
    /** A sheet of another origin keeps its rules to itself. */
    incomplete: false,
    /** The answer for each class attribute met so far. @type {Map<string, boolean>} */
    answers: new Map(),
    /** @type {WeakMap<CSSStyleSheet, {length: number, last: CSSRule, imports: CSSImportRule[]}>} */
    sheets: new WeakMap(),

    /** @param {Document | ShadowRoot} root */
    update(root) {
        for (const sheet of root.styleSheets) this.addSheet(sheet);
        // Firefox may keep this list from an isolated world.
        try {
            for (const sheet of root.adoptedStyleSheets) this.addSheet(sheet);
        } catch {
            this.incomplete = true;
        }
    },

    /** @param {CSSStyleSheet} sheet */
    addSheet(sheet) {
        let rules;
        try {
            rules = sheet.cssRules;
        } catch {
            this.incomplete = true;
            return;
        }
        const { length, [length - 1]: last } = rules;
        let known = this.sheets.get(sheet);
        if (!known || known.length !== length || known.last !== last) {
            known = { length, last, imports: [...rules].filter((rule) => rule instanceof CSSImportRule) };
            this.sheets.set(sheet, known);
            this.addRules(rules, '*');
            this.answers.clear();
        }
        for (const { styleSheet } of known.imports) if (styleSheet) this.addSheet(styleSheet);
    },

    /**
     * @param {CSSRuleList} rules
     * @param {string} outer the selector that they are nested in
     */
    addRules(rules, outer) {
        for (const rule of /** @type {Iterable<Partial<CSSStyleRule>>} */ (rules)) {
            const { style, cssRules } = rule;
            // A namespace prefix means nothing outside its sheet.
            if (style?.position === 'fixed' && rule.selectorText?.includes('|') === false)
                this.floating.add(rule.selectorText);
            if (style && (!NO_TEXT.has(style.content ?? '') || style.textTransform))
                this.addSelector(rule.selectorText ?? outer, outer);
            if (cssRules?.length) this.addRules(cssRules, rule.selectorText ?? outer);
        }
    },

    /**
     * @param {string} selector
     * @param {string} outer
     */
    addSelector(selector, outer) {
        // Without strings, escapes and arguments, the punctuation that is left divides the selector.
        let bare = selector.replace(/\\(?:[\da-f]{1,6} ?|.)/gi, encodeEscape).replace(/"[^"]*"( [is])?/g, '');
        while (/\([^()]*\)/.test(bare)) bare = bare.replace(/\([^()]*\)/g, '');

        for (const each of bare.split(',')) {
            const subject = each.slice(each.lastIndexOf(' ') + 1);
            const name = /\.([^.#:[&]+)/.exec(subject)?.[1];
            const key = subject.includes('#') ? 'id' : /\[([\w-]+)/.exec(subject)?.[1];
            const tag = /^[\w-]+/.exec(subject)?.[0];

            if (name) this.classes.add(name.replace(/%(\d+);/g, (_, code) => String.fromCodePoint(code)).toLowerCase());
            else if (tag) this.tags.add(tag);
            else if (key) this.attributes.add(key);
            else if (subject.includes('&')) this.addSelector(outer, '*');
            else if (!subject.startsWith(':host')) this.universal = true;
        }
    },

    /**
     * Whether a known rule may give the element text or a text-transform. Those for :host are not filed.
     * @param {Element} element
     * @param {string} tag
     */
    concern(element, tag) {
        if (this.universal || this.tags.has(tag)) return true;
        for (const key of this.attributes) if (attribute(element, key) !== null) return true;

        const list = this.classes.size > 0 ? attribute(element, 'class') : null;
        if (!list) return false;
        let answer = this.answers.get(list);
        if (answer === undefined) {
            if (this.answers.size > 10000) this.answers.clear();
            this.answers.set(list, (answer = list.toLowerCase().split(/\s+/).some((name) => this.classes.has(name))));
        }
        return answer;
    },
};

/** The character that a CSS escape stands for. @param {string} escape */
function unescaped(escape) {
    return /^\\[\da-f]/i.test(escape) ? String.fromCodePoint(parseInt(escape.slice(1), 16)) : escape.slice(1);
}

/** @param {string} escape */
const encodeEscape = (escape) => `%${unescaped(escape).codePointAt(0)};`;

/**
 * @param {string} text
 * @param {string} transform a value of text-transform
 */
function transformed(text, transform) {
    if (transform === 'uppercase') return text.toUpperCase();
    if (transform === 'lowercase') return text.toLowerCase();
    if (transform !== 'capitalize') return text;
    return text.replace(/(?<![\p{L}\p{N}\p{M}_'’])\p{L}/gu, (letter) => letter.toUpperCase());
}

const CONTENT_TOKENS = /"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|[\w-]+\((?:"[^"]*"|[^)])*\)|[\w-]+|\//g;

/**
 * The text of a ::before or ::after. No script can learn the value of a counter.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
    const style = getComputedStyle(element, pseudo);
    const content = style.content;
    if (NO_TEXT.has(content) || style.display === 'none' || style.visibility !== 'visible') return '';

    let text = '';
    let inline = style.display === 'inline';
    for (const [token, string, name] of content.matchAll(CONTENT_TOKENS)) {
        if (token === '/') [text, inline] = ['', false]; // alternative text follows
        else if (token === 'open-quote') text += '“';
        else if (token === 'close-quote') text += '”';
        else if (name) text += attribute(element, name) ?? '';
        else if (string) text += string.replace(/\\(?:[\da-f]{1,6} ?|.)/gi, unescaped);
    }
    text = transformed(text, style.textTransform);
    return inline || !text ? text : ` ${text} `;
}
