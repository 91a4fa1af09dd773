// No script can see a closed shadow root, but the protocol can. Asking it about every element would cost several
// times the walk, so a walk collects the elements worth asking about.

const HOST_TAGS = words('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');
/** On a page with no more possible hosts than this, all are asked about, however unlikely. */
const UNLIKELY_HOSTS_MAX = 200;

const hosts = {
    /** @type {Element[]} */
    likely: [],
    /** @type {Element[]} */
    unlikely: [],

    begin() {
        this.likely = [];
        this.unlikely = [];
    },

    /**
     * For one whose children are not rendered, which a root without a slot for them explains.
     * @param {Element | null} element
     */
    suspect(element) {
        if (element && !shadowOf(element) && this.likely.at(-1) !== element) this.likely.push(element);
    },

    /**
     * @param {Element} element
     * @param {string} tag
     * @param {string | null} text as loneTextOf() gives it
     */
    consider(element, tag, text) {
        const custom = tag.includes('-');
        if (!custom && !HOST_TAGS.has(tag)) return;

        const empty = text !== null && (tag === 'span' ? text : text.trim()) === '';
        const likely = custom
            ? empty || matches(element, ':defined')
            : empty && (tag !== 'span' || boxOf(element).width > 0);
        if (likely) this.suspect(element);
        else if (this.unlikely.length <= UNLIKELY_HOSTS_MAX) this.unlikely.push(element);
    },

    take() {
        const others = this.unlikely.length > UNLIKELY_HOSTS_MAX ? [] : this.unlikely;
        const all = this.likely.concat(others.filter((element) => !shadowOf(element)));
        this.begin();
        return all;
    },
};
