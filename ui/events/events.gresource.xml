<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kvmscope/events">
    <file>events-tab.ui</file>
    <file>events.css</file>
  </gresource>
</gresources>
