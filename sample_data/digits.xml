<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="even"></label>
<label name="prime"></label>
<label name="five or more"></label>
<label name="multiple of three"></label>
<label name="square"></label>
<label name="has a loop"></label>
<label name="only straight strokes"></label>
</labels>
