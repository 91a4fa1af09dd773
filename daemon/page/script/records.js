// What a walk gives the daemon: a record for each line that a snapshot may show:
//
//   depth \t role \t name \t number \t states \t surroundings \t value \t address \n
//
// Text has no role. The number is negative for an element that gets no ref. Surroundings are "=" if they repeat
// those of the record before. A line break inside a field is \r, and empty fields at the end are left out.

/** @typedef {{role: string, name: string, hasRef: boolean, states: string, value: string}} Line */

/** @param {string} text */
const field = (text) => (/[\r\n\t]/.test(text) ? text.replace(/\r\n?|\n/g, '\r').replace(/\t/g, '    ') : text);

class Records {
    all = '';
    size = 0;
    full = false;
    /** Inline text that has no record yet, and what it inherits. */
    text = '';
    textDepth = 0;
    textPreformatted = false;
    lastSurroundings = '';
    /** @type {Map<string, string>} */
    addresses = new Map();

    /**
     * @param {Reading} reading
     * @param {WalkOptions} options
     */
    constructor(reading, options) {
        this.reading = reading;
        this.options = options;
        this.limit = options.limit || Infinity;
    }

    /**
     * @param {string} record
     * @param {number} size
     */
    add(record, size) {
        this.all += record;
        this.size += size + 3;
        if (this.size > this.limit) this.full = true;
    }

    /**
     * @param {string} text
     * @param {Inherited} inherited
     */
    addText(text, inherited) {
        if (this.text === '' && !inherited.preformatted && text.trim() === '') return;
        this.text += text;
        this.textDepth = inherited.depth;
        this.textPreformatted = inherited.preformatted;
    }

    /**
     * Run together, the digits would be another number.
     * @param {Element} element
     * @param {Inherited} inherited
     */
    beginExponent(element, inherited) {
        if (!inherited.mute && /\d/.test(this.text.slice(-1)) && /^[-−+]?\d/.test(textOf(element)))
            this.addText('^', inherited);
    }

    endText() {
        if (this.text === '') return;
        const text = this.textPreformatted ? field(this.text.replace(/^\s*\n/, '').trimEnd()) : tidy(this.text);
        this.text = '';
        if (text !== '') this.add(`${this.textDepth}\t\t${text}\n`, text.length);
    }

    /**
     * @param {Element} element
     * @param {number} depth
     * @param {Line} line
     */
    addLine(element, depth, { role, name, hasRef, states, value }) {
        this.endText();
        let record = `${depth}\t${role}\t${name}`;
        if (hasRef) {
            const around = surroundingsOf(this.reading, element, role);
            record += `\t${numberOf(element)}\t${states}\t${around === this.lastSurroundings ? '=' : around}`;
            this.lastSurroundings = around;
        } else if (role === 'iframe' || this.options.numberAll) record += `\t-${numberOf(element)}\t${states}\t`;
        else if (states || value) record += `\t\t${states}\t`;

        const address = this.options.urls && role === 'link' ? this.addressOf(element) : '';
        if (value || address) record += `\t${field(value)}\t${field(address)}`;
        const size = name === '' && !hasRef ? -3 : role.length + name.length + value.length + (hasRef ? 6 : 0);
        this.add(`${record}\n`, size);
    }

    /** Resolving is slow, and the links of a long page mostly differ in their fragments alone. @param {Element} link */
    addressOf(link) {
        const given = attribute(link, 'href');
        if (given === null || !(link instanceof HTMLAnchorElement)) return resolvedAddress(link);

        const fragment = PLAIN_FRAGMENT.exec(given)?.[1] ?? '';
        const stem = given.slice(0, given.length - fragment.length);
        let address = this.addresses.get(stem);
        if (address === undefined) {
            const whole = link.href;
            this.addresses.set(stem, (address = whole.slice(0, whole.length - fragment.length)));
        }
        return address + fragment;
    }
}

/** One that resolving leaves as it is. */
const PLAIN_FRAGMENT = /#([\w.:-]+)$/;

/** @param {Element} link */
function resolvedAddress(link) {
    if (link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement) return link.href;
    if (!(link instanceof SVGAElement)) return '';
    return Object.assign(document.createElement('a'), { href: link.href.baseVal }).href;
}
