// What an element looks like, as far as a snapshot cares. styles.js decides which elements must be asked.

class Look {
    display = 'inline';
    inline = true;
    /** Whether text before and after it stands on other lines. */
    breaks = false;
    visible = true;
    cursor = 'auto';
    transform = 'none';
    /** Null for one that was not asked. @type {CSSStyleDeclaration | null} */
    style = null;
    /** Sheets that the index does not know apply to all below. */
    unindexed = false;
    asksChildren = false;
    /** The looks that all its plain children share. @type {Look | null} */
    plainInline = null;
    /** @type {Look | null} */
    plainBlock = null;

    /**
     * @param {number} traits
     * @param {Look | null} outer
     */
    constructor(traits, outer) {
        this.traits = traits;
        this.outer = outer;
        if (!outer) return;
        this.visible = outer.visible;
        this.cursor = outer.cursor;
        this.transform = outer.transform;
    }

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {boolean} isHost
     */
    ask(element, tag, isHost) {
        const { outer } = this;
        const style = (this.style = getComputedStyle(element));
        const display = (this.display = style.display);
        if (display === 'none' || display === '') return this;

        this.unindexed = isHost || tag === 'svg' || tag === 'math' || (outer ? outer.unindexed : isInShadow(element));
        if (this.unindexed) this.traits |= element instanceof SVGElement ? RESTYLED : RESTYLED | GENERATES;
        this.inline = display === 'inline' || display === 'contents';
        this.breaks = !this.inline && !display.startsWith('inline') && !display.startsWith('ruby');
        // The children of a flex or grid container are blocks.
        this.asksChildren = this.unindexed || /flex|grid|box|contents/.test(display);

        // The browser's own sheet and those of extensions change none of these on an ordinary container.
        if (outer && !(this.traits & (RESTYLED | NOTABLE)) && (CONTAINER_TAGS.has(tag) || PLAIN_DISPLAYS.has(tag))) {
            this.style = null;
            return this;
        }
        this.visible = style.visibility === 'visible';
        this.cursor = style.cursor;
        this.transform = style.textTransform;
        return this;
    }
}

const CONTAINER_TAGS = words('div section article h1 h2 h3 h4 h5 h6 pre table blockquote');

/** @param {Element} element */
const isInShadow = (element) => shadowRoots.size > 0 && closest(element, shadowOf) !== null;
