// Tells the elements that must be asked how they look from those that need not.
//
// Asking the browser for computed styles is most of the cost of a walk, and most elements of a long page have just the
// defaults of their tag. The style sheets say which ones may not: each rule that sets something of interest is filed
// under the class, tag or attribute that its subject must have. The index is made anew for each walk, so it is never
// out of date. Where the rules are too many or cannot be read, every element is asked.

/** What may be special about an element. */
const RESTYLED = 1;
const GENERATES = 2;
const NOTABLE = 4;
const STATEFUL = 8;

/** Tags that the browser's own sheet only gives a display. A div is left out: extensions hide those unseen. */
const PLAIN_DISPLAYS = new Map();
for (const tag of words('span a b i em strong code small sub sup kbd samp var cite abbr time u s'))
    PLAIN_DISPLAYS.set(tag, 'inline');
for (const tag of words('p ul ol dl dt dd li tr td th tbody thead')) PLAIN_DISPLAYS.set(tag, 'block');

const ATTRIBUTE_TRAITS = new Map([
    ['hidden', NOTABLE | RESTYLED],
    ['contenteditable', NOTABLE | RESTYLED],
    ['draggable', NOTABLE | STATEFUL],
    ['aria-disabled', NOTABLE | STATEFUL],
    ['style', RESTYLED],
    ['popover', RESTYLED],
]);
for (const name of words('role tabindex aria-label aria-labelledby aria-hidden aria-owns inert onclick'))
    ATTRIBUTE_TRAITS.set(name, NOTABLE);

const RESTYLING =
    /(?:^| )(?:display|visibility|cursor|overflow(?:-[xy]|-block|-inline)?|content-visibility|float|all|text-transform):|position: (?!relative|static|sticky)/;
const GENERATING = /(?:^| )content: (?!(?:""|none|normal);)/;

/** @param {string} escape */
const encodeEscape = (escape) => `%${unescaped(escape).codePointAt(0)};`;

/** Whether a rule styles no element at present. @param {CSSRule} rule */
function isIdle(rule) {
    if (rule instanceof CSSMediaRule) return !matchMedia(rule.media.mediaText).matches;
    return rule instanceof CSSKeyframesRule || rule instanceof CSSFontFaceRule || rule instanceof CSSPageRule;
}

class StyleIndex {
    /** @type {Map<string, number>} */
    classes = new Map();
    tags = new Map([['q', GENERATES]]);
    attributes = new Map(ATTRIBUTE_TRAITS);
    /** A tag says too little, so these selectors are tested on each element that has it. @type {Map<string, string>} */
    selectorsByTag = new Map();
    universal = 0;
    /** The selectors of what may be in view though its parent is not. */
    floating = ['[style*=fixed]', '[role=dialog]', 'dialog[open]', '[popover]'];
    complete = true;
    scoped = false;
    /** The traits of each class attribute met so far. @type {Map<string, number>} */
    byClassList = new Map();

    /** @param {number} room how many rules are worth reading */
    constructor(room) {
        this.room = room;
        try {
            const sheets = room > 0 ? [...document.styleSheets, ...document.adoptedStyleSheets] : [];
            this.complete = room > 0 && sheets.reduce((n, sheet) => n + sheet.cssRules.length, 0) <= room;
            for (const sheet of sheets) this.addRules(sheet.cssRules, '*');
        } catch {
            this.complete = false; // a sheet of another origin keeps its rules to itself
        }
        if (!this.complete) this.universal = RESTYLED | GENERATES;
        this.animated = new Set(
            this.complete
                ? document.getAnimations().map(({ effect }) => effect instanceof KeyframeEffect && effect.target)
                : [],
        );
    }

    /**
     * @param {CSSRuleList} rules
     * @param {string} outer the selector that they are nested in
     */
    addRules(rules, outer) {
        this.complete &&= (this.room -= rules.length) >= 0;
        for (let i = 0; i < rules.length && this.complete; i++) {
            const rule = /** @type {Partial<CSSStyleRule & CSSImportRule>} */ (rules[i]);
            if (isIdle(rules[i])) continue;
            this.scoped ||= 'start' in rule; // within @scope a selector may open with a combinator

            const text = rule.style?.cssText ?? '';
            const traits = (RESTYLING.test(text) ? RESTYLED : 0) | (GENERATING.test(text) ? GENERATES : 0);
            if (traits) this.addSelector(rule.selectorText ?? outer, outer, traits);
            // A namespace prefix means nothing outside its sheet.
            if (traits && text.includes('position: fixed') && rule.selectorText?.includes('|') === false)
                this.floating.push(rule.selectorText);

            const inner = rule.styleSheet?.cssRules ?? rule.cssRules;
            if (inner?.length) this.addRules(inner, rule.selectorText ?? outer);
        }
    }

    /**
     * @param {string} selector
     * @param {string} outer
     * @param {number} given
     */
    addSelector(selector, outer, given) {
        // Without strings, escapes and arguments, the punctuation that is left divides the selector.
        let bare = selector.replace(/\\(?:[\da-f]{1,6} ?|.)/gi, encodeEscape).replace(/"[^"]*"( [is])?/g, '');
        while (/\([^()]*\)/.test(bare)) bare = bare.replace(/\([^()]*\)/g, '');

        const standsAlone = outer === '*' && !/&|:scope|\|/.test(selector) && !this.scoped;

        for (const each of bare.split(',')) {
            const subject = each.slice(each.lastIndexOf(' ') + 1).replace(/^[\w*-]*\|/, '');
            const traits = subject.includes('::') ? given & GENERATES : given;
            const name = /\.([^.#:[&]+)/.exec(subject)?.[1];
            const key = subject.includes('#') ? 'id' : /\[([\w-]+)/.exec(subject)?.[1];
            const tag = /^[\w-]+/.exec(subject)?.[0];
            /** @type {(map: Map<string, number>, entry: string) => void} */
            const file = (map, entry) =>
                void map.set(entry.toLowerCase(), (map.get(entry.toLowerCase()) ?? 0) | traits);

            if (name)
                file(
                    this.classes,
                    name.replace(/%(\d+);/g, (_, code) => String.fromCodePoint(code)),
                );
            else if (key) file(this.attributes, key);
            else if (tag && traits === RESTYLED && standsAlone) this.addTest(tag, selector);
            else if (tag) file(this.tags, tag);
            else if (subject.includes('&')) this.addSelector(outer, '*', traits);
            else if (!subject.startsWith(':root')) this.universal |= traits;
        }
    }

    /**
     * @param {string} tag
     * @param {string} selector
     */
    addTest(tag, selector) {
        const earlier = this.selectorsByTag.get(tag);
        this.selectorsByTag.set(tag, earlier ? `${earlier},${selector}` : selector);
    }

    /** @param {string} list */
    traitsOfClasses(list) {
        let traits = this.byClassList.get(list);
        if (traits === undefined) {
            traits = list
                .toLowerCase()
                .split(/\s+/)
                .reduce((all, name) => all | (this.classes.get(name) ?? 0), 0);
            this.byClassList.set(list, traits);
        }
        return traits;
    }

    /**
     * @param {Element} element
     * @param {string} tag
     */
    traitsOf(element, tag) {
        let traits = this.universal | (this.tags.get(tag) ?? 0);
        if (this.animated.size > 0 && this.animated.has(element)) traits |= RESTYLED;
        const selectors = this.selectorsByTag.get(tag);
        if (selectors && matches(element, selectors)) traits |= RESTYLED;
        if (!hasAttributes(element)) return traits;

        for (const name of attributeNamesOf(element)) {
            traits |= this.attributes.get(name) ?? 0;
            if (name === 'class') traits |= this.complete ? this.traitsOfClasses(attribute(element, name) ?? '') : 0;
            else if (name.startsWith('aria-')) traits |= STATEFUL;
        }
        return traits;
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {Look | null} outer that of its parent, if known
     */
    lookOf(element, tag, outer) {
        const traits = this.traitsOf(element, tag);
        const root = shadowOf(element);
        const display = traits || root || !outer || outer.asksChildren ? undefined : PLAIN_DISPLAYS.get(tag);
        if (!outer || !display) return new Look(traits, outer).ask(element, tag, root !== null);
        if (display === 'inline') return (outer.plainInline ??= new Look(0, outer));
        return (outer.plainBlock ??= Object.assign(new Look(0, outer), { display, inline: false, breaks: true }));
    }
}
