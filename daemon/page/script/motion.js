// Tells whether an element is on the move.

const MOVING_PROPERTIES =
    /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|offset|(max|min)?-?(width|height))/i;

/** The properties that an animation changes. @param {Animation} animation */
function animatedProperties(animation) {
    if (animation instanceof CSSTransition) return [animation.transitionProperty];
    const frames = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
    return frames
        .flatMap((frame) => Object.keys(frame))
        .filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
}

/** Milliseconds; infinite for one that loops. @param {Animation} animation */
function timeLeft(animation) {
    if (animation.playState !== 'running' || animation.timeline !== document.timeline) return 0;
    const timing = animation.effect?.getComputedTiming();
    return (
        Number(animation.playbackRate < 0 ? timing?.localTime : Number(timing?.endTime) - Number(timing?.localTime)) /
        Math.abs(animation.playbackRate)
    );
}

/** As are things in motion, and the rows of a virtual list. @param {Element} element */
function isPlacedByScript(element) {
    const placing = /(^|[ ;])(transform|translate|top|left|right|bottom|margin-(top|left)):/;
    return closest(element, (each) => placing.test(attribute(each, 'style') ?? '')) !== null;
}

/**
 * Watching for motion takes two frames, so it is done only where something suggests it. An endless animation, such as
 * a pulsing button, would never pass; there the guard on the press has to do.
 * @param {Element} element
 */
async function isMoving(element) {
    let animated = false;
    closest(element, (each) => {
        for (const animation of Element.prototype.getAnimations.call(each)) {
            const left = timeLeft(animation);
            animated ||=
                left > 0 &&
                left < Infinity &&
                animatedProperties(animation).some((name) => MOVING_PROPERTIES.test(name));
        }
    });
    if (animated || !isPlacedByScript(element)) return animated;

    const before = boxOf(element);
    await nextFrame();
    await nextFrame();
    return hasMoved(element, before);
}

/**
 * @param {Element} element
 * @param {DOMRect} before
 */
function hasMoved(element, before) {
    const box = boxOf(element);
    return (
        Math.abs(box.x + box.width / 2 - before.x - before.width / 2) +
            Math.abs(box.y + box.height / 2 - before.y - before.height / 2) >
        0.5
    );
}
