// WebDriver BiDi cannot address a document, only a frame, and keeps quiet about some of what a page does. This runs
// beside the page script and makes up for both. It names each document by a token that every call must bring, and reports
// wishes for a navigation or a tab, native drags, and steps through the history from one fragment to another.

/** @param {(message: string) => void} send */
function makeHerald(send) {
    /** A frame's first document hands its window, and so this script, on to the second. */
    let named = document;
    let token = String(Math.random());
    const tell = (/** @type {object} */ news) => send(JSON.stringify(news));

    /** @param {MouseEvent} event */
    function onClick(event) {
        const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
        if (!link?.protocol.startsWith('http') || link.hasAttribute('download') || event.button > 1) return;
        if (link.target === '_blank' || event.button === 1 || event.ctrlKey || event.shiftKey)
            setTimeout(() => event.defaultPrevented || tell({ wish: 'tab' }));
    }

    const onDrag = (/** @type {Event} */ event) => event.isTrusted && tell({ dragging: true });
    const onPop = (/** @type {Event} */ event) => event.isTrusted && tell({ traversed: location.href });
    const onNavigate = (/** @type {any} */ event) => event.destination.sameDocument || tell({ wish: 'navigation' });

    return {
        serves: (/** @type {string} */ expected) => named === document && token === expected,

        /** @param {boolean} asked by the daemon, rather than run at the start of the document */
        announce(asked) {
            if (named !== document) [named, token] = [document, String(Math.random())];
            addEventListener('click', onClick, true);
            addEventListener('auxclick', onClick, true);
            addEventListener('dragenter', onDrag, true);
            addEventListener('popstate', onPop, true);
            Reflect.get(window, 'navigation')?.addEventListener('navigate', onNavigate);
            // An error page goes by the address that failed.
            const errorPage = /^about:\w*(error|blocked)/.test(document.documentURI);
            tell({ token, asked, url: location.href, errorPage, sameOrigin: frameElement !== null });
        },
    };
}

/**
 * @param {(message: string) => void} send
 * @param {boolean} asked
 */
function startHerald(send, asked) {
    if (!Object.hasOwn(globalThis, 'herald')) Object.defineProperty(globalThis, 'herald', { value: makeHerald(send) });
    Reflect.get(globalThis, 'herald').announce(asked);
}
