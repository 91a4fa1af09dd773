<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- Written by `make reference` from daemon/schema/table/. -->
<node name="/org/browseruse/Instance1">
  <!--
      One instance: a browser and the tasks in it. Errors are org.browseruse.Error.StaleElement and so
      on, and their message opens with [not-started], [completed] or [unknown]. Every command takes:
        timeoutMs (integer): Give up after this long (default 30000, or 24000 through a bus).
      A target is given in one way: ref; role and name, with nth; selector; or x and y.
        ref (string): The element, by its ref in a snapshot.
        role (string): The element, by role.
        name (string): The element, by its exact name.
        nth (integer): Which of several matches, from 0.
        selector (string): The element, by CSS selector.
        x (number): A point in the viewport, in CSS pixels from the left.
        y (number): The same, from the top.
  -->
  <interface name="org.browseruse.Instance1">
    <!--
      Runs any command. Takes {id, method, params} and gives {ok, data} or {ok, error}, in JSON.
    -->
    <method name="Call">
      <arg name="request" type="s" direction="in"/>
      <arg name="reply" type="s" direction="out"/>
    </method>
    <!--
      The same as Call, with open files, to which the parameters refer by position.
    -->
    <method name="CallWithFiles">
      <arg name="request" type="s" direction="in"/>
      <arg name="files" type="ah" direction="in"/>
      <arg name="reply" type="s" direction="out"/>
    </method>
    <!--
      Acts on the task's current tab. The parameter kind says how. Every kind takes:
        expectText (string): Then wait until the page shows this text.
        expectGone (string): Then wait until the page no longer shows this text.
        expectSelector (string): Then wait until a visible element matches this CSS selector.
        expectUrl (string): Then wait until the address contains this; &#42; stands for any text.
        expectJs (string): Then wait until this expression is truthy.
        settle (boolean): Wait until the page has settled; if false, return once the input is delivered. Default: true.
        delayMs (integer): Pause after the action, before the page is read.
        observe (string): What to return of the page (default: diff, or none without settling). One of diff, snapshot, none.
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
      navigate: Go to an address.
        url (string): An http, https or data address, or about:blank. Required.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
      back: Go back in the tab's history.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
      forward: Go forward in the tab's history.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
      reload: Load the page again.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
      click: Click an element. Takes a target.
        button (string): The mouse button. One of left, middle, right. Default: "left".
        modifiers (strings): Keys to hold. One of Alt, Control, Meta, Shift.
      dblclick: Double-click an element. Takes a target.
        button (string): The mouse button. One of left, middle, right. Default: "left".
        modifiers (strings): Keys to hold. One of Alt, Control, Meta, Shift.
      hover: Scroll to an element and rest the pointer on it. Takes a target.
      focus: Give an element the keyboard focus. Takes a target.
      type: Type key by key, at the end of a field or else wherever the focus is. Takes a target.
        text (string): What to type. Required.
        submit (boolean): Press Enter afterwards.
      fill: Replace the text of a field, and check that it stayed. Takes a target.
        text (string): The new value; dates and times in ISO form. Required without secret.
        secret (string): Instead of text: the name of a secret in the INI.
        submit (boolean): Press Enter afterwards.
      press: Press a key or a chord, on an element or else wherever the focus is. Takes a target.
        key (string): Such as Enter, ArrowDown or Control+a. Required.
      select: Choose options of a native or ARIA list. Takes a target.
        values (strings): Exact labels or values. Required.
      check: Turn on a checkbox, radio button or switch. Takes a target.
      uncheck: Turn off a checkbox or switch. Takes a target.
      drag: Drag an element to another element or to a point. Takes a target.
        toRef (string): Where to drop, by ref.
        toSelector (string): Where to drop, by CSS selector.
        toX (number): Where to drop, in CSS pixels from the left.
        toY (number): The same, from the top.
      scroll: Scroll the page or an element's pane; without a direction, bring the element into view. Takes a target.
        direction (string): Which way. One of up, down, left, right, top, bottom.
        amount (number): How far, in CSS pixels (default: most of a pane's length).
      upload: Give files to a file input, or to the chooser that an element opens. Takes a target.
        paths (strings): Files among the downloads or under fileDirs.
        files (list): Files handed over as descriptors, each {name, fd}.
      dialog: Answer the open alert, confirm, prompt or leave-page dialog.
        accept (boolean): True for OK, false for Cancel. Required.
        text (string): The answer to a prompt.
      resize: Set the size of the current tab's viewport.
        width (integer): In CSS pixels. Required.
        height (integer): In CSS pixels. Required.
      mouse: Send one mouse event, unchecked, at a point or else where the pointer is.
        action (string): What to do. One of move, down, up, wheel. Required.
        x (number): A point in the viewport, in CSS pixels from the left.
        y (number): The same, from the top.
        button (string): The mouse button. One of left, middle, right. Default: "left".
        modifiers (strings): Keys to hold. One of Alt, Control, Meta, Shift.
        deltaX (number): For wheel: CSS pixels to the right.
        deltaY (number): For wheel: CSS pixels down.
      wait: Do nothing but wait for the expectations, or for delayMs.
    -->
    <method name="Act">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      start: Open a task with a tab of its own, launching the browser if need be.
        browser (string): Which browser (default: the running one, or as configured). One of auto, chrome, chromium, edge, qq, brave, firefox, google-chrome, bundled, msedge, qqbrowser, ff.
        headless (boolean): Run without a window (default: as configured).
        profile (string): A profile's name; default; sandbox for no logins; user for the user's own browser.
        userDataDir (string): A browser's data directory, instead of a profile's name.
        profileDirectory (string): The profile within userDataDir, such as Default.
        endpoint (string): Attach to the browser at this ws, wss or http debugging address.
    -->
    <method name="Start">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      close: End a task.
        closeBrowser (boolean): Also close the browser, unless other tasks use it.
    -->
    <method name="Close">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      cancel: End the command that a task is running.
    -->
    <method name="Cancel">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      batch: Run several commands in order, after validating them all.
        steps (list): Up to 200 of {method, params}. Required.
        stopOnError (boolean): Stop at the first step that fails. Default: true.
    -->
    <method name="Batch">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      snapshot: Read the page as an accessibility tree, with a ref on all that can be operated.
        url (string): Go to this address first, opening the task if there is none.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
        interactive (boolean): Only lines with a ref.
        viewport (boolean): Only what is in view, saying how much lies above and below.
        ref (string): Only this element and what it holds.
        selector (string): The same, by CSS selector.
        depth (integer): Only this many levels.
        urls (boolean): Show where links lead.
        find (string): Only lines that contain this text, in any case, with their context.
        diff (boolean): Only lines added and removed since the task last saw the tab.
        refs (string): aria: stable refs; role: nth instead, for acting by role and name. One of aria, role. Default: "aria".
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
        offset (integer): Skip this many characters, to continue after a cut.
    -->
    <method name="Snapshot">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      get_browser_state: List the task's tabs, with a snapshot of the current one.
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
    -->
    <method name="GetBrowserState">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      new_tab: Open a tab and make it the current one.
        url (string): Go to this address.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
    -->
    <method name="NewTab">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      switch_tab: Make another of the task's tabs the current one.
        tabId (string): The tab's id, such as t2.
        index (integer): The tab's position among the task's tabs, from 0.
    -->
    <method name="SwitchTab">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      close_tab: Close a tab, by default the current one.
        tabId (string): The tab's id, such as t2.
        index (integer): The tab's position among the task's tabs, from 0.
    -->
    <method name="CloseTab">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      emulate: Change what the task's tabs, present and later, see of the device, the place and the network.
        deviceScaleFactor (number): Device pixels per CSS pixel.
        touch (boolean): Have a touch screen.
        colorScheme (string): For prefers-color-scheme. One of light, dark.
        reducedMotion (boolean): For prefers-reduced-motion.
        locale (string): A language tag, such as de-DE.
        timezone (string): An IANA name, such as Asia/Tokyo.
        latitude (number): The position; a page also needs the permission geolocation.
        longitude (number): The same, eastwards.
        accuracy (number): Of the position, in metres (default 10).
        offline (boolean): Have no network.
        permissions (strings): All that the task grants to the origin; this holds for the whole profile. One of geolocation, notifications, camera, microphone, clipboard-read, clipboard-write, midi, persistent-storage.
        headers (object): All the extra headers for requests to the origin.
        origin (string): Such as https://example.com (default: the current page's).
        reset (boolean): First take back all earlier settings.
    -->
    <method name="Emulate">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      cookies: Get, set or clear cookies, by default those of the current page's host.
        action (string): What to do. One of get, set, clear. Default: "get".
        name (string): The cookie's name.
        value (string): For set: its value.
        url (string): The cookies of this address's host.
        domain (string): Those of this domain and all below it; set includes those below only after a dot.
        all (boolean): For get and clear: those of every site in the profile.
        path (string): The cookie's path (default for set: /).
        expires (number): For set: seconds since 1970 (default: with the session).
        httpOnly (boolean): For set: hide it from scripts.
        secure (boolean): For set: send it only over https (default: if the address is).
        sameSite (string): For set: when other sites may cause it to be sent. One of Strict, Lax, None.
    -->
    <method name="Cookies">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      storage: Get, set or clear web storage; export or import it with the cookies, as Playwright's storage state.
        action (string): What to do. One of get, set, clear, export, import. Default: "get".
        key (string): The item's name; on the command line, the file of export and import.
        value (string): For set: its value.
        area (string): localStorage, or the current tab's sessionStorage. One of local, session. Default: "local".
        origin (string): Whose storage (default: the current page's).
        origins (strings): For export: only these (default: all cookies, and the storage of those visited).
        state (object): For import: {cookies, origins}.
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
    -->
    <method name="Storage">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      downloads: List the task's downloads, or wait for one.
        wait (boolean): Wait for the end of the earliest one that no wait has returned, begun or not.
        name (string): Only those whose name contains this; &#42; stands for any text.
        fd (integer): Copy the awaited one, or else the latest, to this descriptor of a regular file.
    -->
    <method name="Downloads">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      console: List what the task's pages have logged, and their uncaught errors.
        level (string): Only this level and those above it. One of debug, log, info, warning, error.
        find (string): Only those whose text contains this; &#42; stands for any text.
        since (integer): Only those with a higher id, such as the last of an earlier reply.
        tabId (string): Only those of this tab (default: all of the task's).
        limit (integer): Only the latest so many. Default: 100.
        reveal (boolean): Do not mask cookies, authorization, passwords and tokens.
    -->
    <method name="Console">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      network: List the requests of the task's pages, show one in full, or wait for a response.
        url (string): Only those whose address contains this; &#42; stands for any text.
        method (string): Only those with this method.
        types (strings): Only those of these types. One of document, stylesheet, script, image, font, media, xhr, fetch, other.
        status (integer): Only those with this status.
        failed (boolean): Only those that failed, or have a status from 400 up.
        request (integer): Show the request with this id, with its headers and bodies.
        wait (boolean): Wait until one that began with or after the latest act is answered, and show it.
        har (boolean): Write them all to a file, as an HTTP Archive.
        fd (integer): Write to this descriptor of a regular file, not to the instance's directory.
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
        since (integer): Only those with a higher id, such as the last of an earlier reply.
        tabId (string): Only those of this tab (default: all of the task's).
        limit (integer): Only the latest so many. Default: 100.
        reveal (boolean): Do not mask cookies, authorization, passwords and tokens.
    -->
    <method name="Network">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      route: Block or mock requests of the task's tabs, and list the routes.
        action (string): Add a route, remove one or all, or only list them. One of block, mock, remove, clear, list. Default: "list".
        url (string): Requests whose address contains this; &#42; stands for any text.
        method (string): Only those with this method.
        times (integer): Only the next so many.
        status (integer): Of the mock (default 200).
        headers (object): Of the mock (default: a Content-Type that suits the body).
        body (string): Of the mock.
    -->
    <method name="Route">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      set_credentials: Answer the HTTP authentication of one origin.
        origin (string): Such as https://example.com. Required.
        username (string): Leave out both this and password to take them back.
        password (string): It is sent only when that origin asks.
    -->
    <method name="SetCredentials">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      handoff: Ask a person to take over in the viewer, as for a sign-in or a code, and wait for them.
        message (string): What the person is to do. Required.
        expectText (string): Stop waiting once the page shows this text.
        expectGone (string): Stop waiting once the page no longer shows this text.
        expectSelector (string): Stop waiting once a visible element matches this CSS selector.
        expectUrl (string): Stop waiting once the address contains this; &#42; stands for any text.
        expectJs (string): Stop waiting once this expression is truthy.
        timeoutMs (integer): Give up after this long (default 300000).
    -->
    <method name="Handoff">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      view: Make a link to the live viewer, good for one use within ten minutes.
        task (string): The task to show first.
    -->
    <method name="View">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      read: Read the page or an element as Markdown, text or HTML, or get data out of it. Takes a target.
        format (string): table: its rows; form: its fields; element: its attributes, box, styles and listeners; count: the matches of selector. One of markdown, text, html, table, form, element, count. Default: "markdown".
        url (string): Go to this address first.
        waitUntil (string): How far the page must have loaded (default: parsed, then loaded if that is soon). One of commit, domcontentloaded, load, networkidle.
        styles (strings): For element: the CSS properties to give, instead of the usual ones.
        maxChars (integer): Cut the text at this many characters; 0 for all. Default: 40000.
        offset (integer): Skip this many characters, rows or fields, to continue after a cut.
    -->
    <method name="Read">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      evaluate: Evaluate JavaScript in the page, awaiting a promise. Takes a target.
        expression (string): Its value is returned as JSON; a function is called, with the element (if any) and then args. Required.
        args (list): For the function.
        frame (string): Run in the iframe that this CSS selector finds.
    -->
    <method name="Evaluate">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      screenshot: Take a picture of the viewport, the whole page, an element or a rectangle. Takes a target.
        fullPage (boolean): The whole page, not only what is in view.
        clip (object): Only {x, y, width, height} of the viewport, or with fullPage of the page.
        labels (boolean): Mark each ref on the picture, and list them.
        format (string): Of the file. One of png, jpeg. Default: "png".
        quality (integer): Of a JPEG, in percent. Default: 80.
        fd (integer): Write to this descriptor of a regular file, not to the instance's directory.
    -->
    <method name="Screenshot">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      pdf: Print the page to a PDF file.
        paper (string): The size of the sheets. One of a3, a4, a5, letter, legal, tabloid. Default: "a4".
        landscape (boolean): Turn the sheets on their side.
        margin (number): On each side, in millimetres. Default: 10.
        background (boolean): Print background colours and images.
        scale (number): Enlarge the content by this factor. Default: 1.
        fd (integer): Write to this descriptor of a regular file, not to the instance's directory.
    -->
    <method name="Pdf">
      <arg name="task" type="s" direction="in"/>
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      shutdown: End all tasks and close the browser; the daemon stays up.
    -->
    <method name="Shutdown">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      get_config: Show each effective setting and where it came from.
    -->
    <method name="GetConfig">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      reload_config: Read the INI files again, and name the settings that have to wait.
    -->
    <method name="ReloadConfig">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      list_tasks: List the open tasks.
    -->
    <method name="ListTasks">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      login: Open the profile in an ordinary window for a person to sign in, until it is closed.
        url (string): The page to show.
        browser (string): Which browser (default: as configured). One of auto, chrome, chromium, edge, qq, brave, firefox, google-chrome, bundled, msedge, qqbrowser, ff.
        profile (string): A profile's name (default: the instance's own).
        environment (strings): DISPLAY=, WAYLAND_DISPLAY= and XAUTHORITY= of the person's desktop.
        timeoutMs (integer): Give up after this long (default 3600000).
    -->
    <method name="Login">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      list_profiles: List the managed and named profiles, and those of the user's own browsers.
    -->
    <method name="ListProfiles">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      clone_profile: Copy a browser's profile, with its logins, into a named profile.
        name (string): The new profile's name. Required.
        sourceUserDataDir (string): The data directory to copy from (default: the user's only browser).
        sourceProfileDirectory (string): The profile within it (default: the one last used).
        timeoutMs (integer): Give up after this long (default 3600000).
    -->
    <method name="CloneProfile">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      delete_profile: Delete a named profile, with its logins.
        name (string): The profile's name. Required.
        timeoutMs (integer): Give up after this long (default 3600000).
    -->
    <method name="DeleteProfile">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      get_token: Show the token that HTTP callers need.
    -->
    <method name="GetToken">
      <arg name="params" type="a{sv}" direction="in"/>
      <arg name="data" type="a{sv}" direction="out"/>
    </method>
    <!--
      On the system bus and the private socket, has all signals sent to the caller until it disconnects.
      Reading a property or calling GetManagedObjects does the same. The session bus needs neither.
    -->
    <method name="Subscribe"/>
    <!--
      How a call is going. The event is start, tool, progress, done or error.
    -->
    <signal name="Progress">
      <arg name="task" type="s"/>
      <arg name="event" type="s"/>
      <arg name="data" type="a{sv}"/>
    </signal>
    <!--
      A page's dialog. The event is opened or closed. The data has tab and type, and not the text.
    -->
    <signal name="DialogChanged">
      <arg name="task" type="s"/>
      <arg name="event" type="s"/>
      <arg name="data" type="a{sv}"/>
    </signal>
    <!--
      The event is running, completed or failed. The data has name, and once completed path and bytes.
    -->
    <signal name="DownloadChanged">
      <arg name="task" type="s"/>
      <arg name="event" type="s"/>
      <arg name="data" type="a{sv}"/>
    </signal>
    <!--
      An agent asks for a person. The event is opened, with number and message, or closed, with number.
    -->
    <signal name="HandoffChanged">
      <arg name="task" type="s"/>
      <arg name="event" type="s"/>
      <arg name="data" type="a{sv}"/>
    </signal>
    <!-- Of the browser: none, starting, running, login or stopping. -->
    <property name="State" type="s" access="read"/>
    <!-- Its type, such as chromium. Empty while there is none. -->
    <property name="Browser" type="s" access="read"/>
    <!-- The path of its data directory. Empty if there is none, or it is attached. -->
    <property name="ProfileDirectory" type="s" access="read"/>
    <!-- The number of task objects. -->
    <property name="TaskCount" type="u" access="read"/>
  </interface>
  <!--
      Each task is an object below the instance, which is their org.freedesktop.DBus.ObjectManager.
  -->
  <node name="task/ID">
  <interface name="org.browseruse.Task1">
    <!-- What the instance's methods take as task. -->
    <property name="Id" type="s" access="read"/>
    <!-- Of the current tab, without credentials, query and fragment. -->
    <property name="Url" type="s" access="read"/>
    <!-- Of the current tab, as of the last command or navigation. -->
    <property name="Title" type="s" access="read"/>
    <!-- Whether a command is running or waiting. -->
    <property name="Busy" type="b" access="read"/>
  </interface>
  </node>
</node>
