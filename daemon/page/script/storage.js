// Reads and changes web storage.

/** Half a character, NUL or a noncharacter, which would not survive the way to a caller. */
const UNPORTABLE = /[\p{Surrogate}\p{Noncharacter_Code_Point}\0]/u;

/**
 * @typedef {{name: string, value: string}} Item
 * @param {string} origin that the document must have
 * @param {{session?: boolean, clear?: boolean, remove?: string, set?: Item[], read?: boolean}} order
 */
function useStorage(origin, order) {
    if (self.origin !== origin) return { problem: 'origin' };
    const { clear, removeItem, setItem, getItem, key } = Storage.prototype;
    try {
        const area = order.session ? sessionStorage : localStorage;
        if (order.clear) clear.call(area);
        if (order.remove !== undefined) removeItem.call(area, order.remove);
        for (const item of order.set ?? []) setItem.call(area, item.name, item.value);

        const names = Array.from({ length: order.read ? area.length : 0 }, (_, i) => key.call(area, i) ?? '');
        const items = names.sort().map((name) => {
            const value = getItem.call(area, name) ?? '';
            return UNPORTABLE.test(name + ' ' + value) ? { name, value, altered: true } : { name, value };
        });
        return { items };
    } catch (error) {
        return { problem: /** @type {Error} */ (error).name === 'QuotaExceededError' ? 'full' : 'denied' };
    }
}
