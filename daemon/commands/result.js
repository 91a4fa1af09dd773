// Makes plain data of the result of evaluate, since a protocol gives all else as {}, and each in its own way. It runs in
// the page's own world, so it knows kinds by their tags, which also hold for objects of other frames.

/** @param {unknown} result */
async function plainResult(result) {
    /** What occurs twice is copied once, which leaves cycles and excess to the limits of the protocol. */
    const copies = new WeakMap();

    const kindOf = (/** @type {unknown} */ value) => ({}).toString.call(value).slice(8, -1);
    const isObject = (/** @type {unknown} */ value) => typeof value === 'object' && value !== null;

    /** A form's fields can hide its properties. @param {any} node */
    function describeNode(node) {
        const read = (/** @type {string} */ name) => Reflect.get(Object.getPrototypeOf(node), name, node);
        if (!read('tagName')) return read('nodeValue') ?? `[${kindOf(node)}]`;
        let tag = `<${read('localName')}`;
        for (const { name, value } of read('attributes')) tag += ` ${name}="${value.replace(/"/g, '&quot;')}"`;
        return `${tag}>`;
    }

    /** @type {(source: object, items: Iterable<unknown>) => unknown[]} */
    function list(source, items) {
        const copy = /** @type {unknown[]} */ ([]);
        copies.set(source, copy);
        for (const item of items) copy[copy.length] = plain(item);
        return copy;
    }

    /** @type {(source: any, keys: Iterable<string>, read?: (key: string) => unknown) => object} */
    function record(source, keys, read = (/** @type {string} */ key) => source[key]) {
        const copy = Object.create(null);
        copies.set(source, copy);
        for (const key of keys) copy[key] = plain(read(key));
        return copy;
    }

    /** The browser's objects lead to each other without end, so those that a getter gives are only named. @param {any} value */
    function platformObject(value) {
        const keys = [];
        for (const key in value) keys.push(key);
        if (keys.length === 0) return `[${kindOf(value)}]`;
        return record(value, keys, (key) => {
            try {
                const member = value[key];
                if (typeof member === 'function') return undefined;
                return isObject(member) && !{}.hasOwnProperty.call(value, key) ? `[${kindOf(member)}]` : member;
            } catch {
                return undefined; // it has no value in the object's present state
            }
        });
    }

    /** @param {any} value */
    function plainObject(value) {
        if (value.window === value) return '[Window]'; // all that one of another origin lets be read
        const kind = kindOf(value);
        if (kind === 'Array') return list(value, value);
        if (kind !== 'Object' && 'ELEMENT_NODE' in value) return describeNode(value);

        const json = typeof value.toJSON === 'function' ? value.toJSON() : value;
        if (json !== value) return plain(json);
        if (/^(Object|Storage|DOMStringMap)$/.test(kind)) return record(value, Object.keys(value));
        if (/^(Error|DOMException)$/.test(kind)) return record(value, ['name', 'message', ...Object.keys(value)]);
        if (/^(Number|String|Boolean|BigInt)$/.test(kind)) return plain(value.valueOf());
        if (kind === 'RegExp') return `${value}`;
        if (kind === 'ArrayBuffer') return list(value, new Uint8Array(value));
        if (kind === 'DataView') return list(value, new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
        if (kind === 'Map' && [...value.keys()].every((key) => typeof key === 'string'))
            return record(value, value.keys(), (key) => value.get(key));
        if (value.getPropertyValue) return record(value, value, (key) => value.getPropertyValue(key));
        return value[Symbol.iterator] && kind !== 'Generator' ? list(value, value) : platformObject(value);
    }

    /** @type {(value: any) => unknown} */
    function plain(value) {
        switch (typeof value) {
            case 'object':
                return value && (copies.get(value) ?? plainObject(value));
            case 'number':
                return value - value === 0 ? value + 0 : `${value}`; // JSON has no NaN, Infinity or -0
            case 'bigint':
                return `${value}n`;
            case 'symbol':
                return value.toString();
            case 'function':
                return '[Function]';
            default:
                return value;
        }
    }

    return plain(await result);
}
