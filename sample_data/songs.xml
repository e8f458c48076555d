<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="road trip"></label>
<label name="dinner"></label>
<label name="study"></label>
<label name="workout"></label>
<label name="sing-along"></label>
</labels>
