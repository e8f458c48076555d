<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="sea"></label>
<label name="beach"></label>
<label name="boat"></label>
<label name="sunset"></label>
<label name="mountain"></label>
<label name="snow"></label>
<label name="forest"></label>
<label name="city"></label>
<label name="traffic"></label>
<label name="night"></label>
<label name="people"></label>
<label name="fireworks"></label>
</labels>
