#pragma once

/* The part of the introspection XML that does not come from the command table. */

#define XML_PROPERTY(name, type, text)                                                                                 \
        "    <!-- " text " -->\n    <property name=\"" name "\" type=\"" type "\" access=\"read\"/>\n"

#define XML_SIGNAL(name, text)                                                                                         \
        "    <!--\n      " text "\n    -->\n    <signal name=\"" name "\">\n      <arg name=\"task\" type=\"s\"/>\n"   \
        "      <arg name=\"event\" type=\"s\"/>\n      <arg name=\"data\" type=\"a{sv}\"/>\n    </signal>\n"

/* clang-format off */
/* All that follows the last command's method. */
static const char xml_ending[] =
        "    <!--\n"
        "      On the system bus and the private socket, has all signals sent to the caller until it disconnects.\n"
        "      Reading a property or calling GetManagedObjects does the same. The session bus needs neither.\n"
        "    -->\n"
        "    <method name=\"Subscribe\"/>\n"
        XML_SIGNAL("Progress", "How a call is going. The event is start, tool, progress, done or error.")
        XML_SIGNAL("DialogChanged", "A page's dialog. The event is opened or closed. The data has tab and type, and not the text.")
        XML_SIGNAL("DownloadChanged", "The event is running, completed or failed. The data has name, and once completed path and bytes.")
        XML_SIGNAL("HandoffChanged", "An agent asks for a person. The event is opened, with number and message, or closed, with number.")
        XML_PROPERTY("State", "s", "Of the browser: none, starting, running, login or stopping.")
        XML_PROPERTY("Browser", "s", "Its type, such as chromium. Empty while there is none.")
        XML_PROPERTY("ProfileDirectory", "s", "The path of its data directory. Empty if there is none, or it is attached.")
        XML_PROPERTY("TaskCount", "u", "The number of task objects.")
        "  </interface>\n"
        "  <!--\n"
        "      Each task is an object below the instance, which is their org.freedesktop.DBus.ObjectManager.\n"
        "  -->\n"
        "  <node name=\"task/ID\">\n"
        "  <interface name=\"org.browseruse.Task1\">\n"
        XML_PROPERTY("Id", "s", "What the instance's methods take as task.")
        XML_PROPERTY("Url", "s", "Of the current tab, without credentials, query and fragment.")
        XML_PROPERTY("Title", "s", "Of the current tab, as of the last command or navigation.")
        XML_PROPERTY("Busy", "b", "Whether a command is running or waiting.")
        "  </interface>\n"
        "  </node>\n"
        "</node>";
/* clang-format on */
