<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="animal"><label name="dog"></label></label>
<label name="plant"></label>
</labels>
