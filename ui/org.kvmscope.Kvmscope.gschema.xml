<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="kvmscope">
  <schema id="org.kvmscope.Kvmscope" path="/org/kvmscope/Kvmscope/">
    <key name="window-width" type="i">
      <range min="-1" max="32767"/>
      <default>1280</default>
      <summary>Width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <range min="-1" max="32767"/>
      <default>800</default>
      <summary>Height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="timeline-share" type="d">
      <range min="0" max="1"/>
      <default>0.5</default>
      <summary>The timeline’s share of the height</summary>
    </key>
    <key name="sidebar-width" type="d">
      <range min="0" max="32767"/>
      <default>290</default>
      <summary>Width of the details pane</summary>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
      <summary>Whether the details pane is shown</summary>
    </key>
  </schema>
</schemalist>
