<TextureAtlas imagePath="page.png" width="16" height="16">
<SubTexture name="idle0000" x="0" y="0" width="3" height="2" frameX="-1" frameY="-1" frameWidth="5" frameHeight="5"/>
<SubTexture name="idle0001" x="4" y="0" width="2" height="3" rotated="true" pivotX="1" pivotY="2"/>
<SubTexture name="tile" x="0" y="4" width="4" height="4" flipX="true"/>
</TextureAtlas>
