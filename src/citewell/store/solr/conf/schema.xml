<?xml version="1.0" encoding="UTF-8"?>
<!-- A "token" is text as `filters.token` spells it. A change here needs `manifest.FORMAT` raised. -->
<schema name="citewell" version="1.7">
  <uniqueKey>id</uniqueKey>

  <fieldType name="sorted" class="solr.StrField" indexed="true" stored="false" docValues="true"/>
  <fieldType name="token" class="solr.StrField" indexed="true" stored="true" docValues="false"/>
  <fieldType name="kept" class="solr.StrField" indexed="false" stored="true" docValues="false"/>
  <fieldType name="bytes" class="solr.BinaryField" indexed="false" stored="true" docValues="false"/>
  <fieldType name="integer" class="solr.LongPointField" indexed="true" stored="false" docValues="true"/>
  <fieldType name="terms" class="solr.TextField" indexed="true" stored="false" omitNorms="true" omitPositions="true">
    <analyzer><tokenizer name="whitespace"/></analyzer>
  </fieldType>

  <field name="id" type="sorted" stored="true" required="true"/>
  <field name="_version_" type="integer" indexed="false"/>
  <field name="kind" type="sorted"/>
  <field name="body" type="kept"/>
  <field name="bytes" type="bytes"/>
  <field name="digest" type="token"/>
  <field name="marks" type="token" multiValued="true"/>

  <!-- Which versions hold it. -->
  <field name="generation" type="integer"/>
  <field name="added" type="integer"/>
  <field name="removed" type="integer"/>
  <field name="revision" type="integer"/>

  <!-- Who may see it. -->
  <field name="paths" type="token" multiValued="true"/>
  <field name="path_tokens" type="token" multiValued="true"/>
  <field name="owner" type="token"/>
  <dynamicField name="access_*" type="token" multiValued="true"/>

  <!-- How it is found. -->
  <field name="source" type="sorted"/>
  <field name="source_token" type="token"/>
  <field name="place" type="token"/>
  <field name="label" type="token"/>
  <field name="record" type="token"/>
  <field name="conversation" type="token"/>
  <field name="names" type="sorted" multiValued="true"/>
  <field name="key" type="integer"/>
  <field name="number" type="integer"/>
  <field name="page" type="integer"/>
  <field name="length" type="integer" indexed="false"/>
  <field name="shuffled" type="integer" indexed="false"/>
  <field name="terms" type="terms"/>

  <!-- A vector goes in the first that it fits, filled up with zeros, which change no cosine. -->
  <field name="vector_128" type="vector_128" indexed="true" stored="false"/>
  <fieldType name="vector_128" class="solr.DenseVectorField" vectorDimension="128" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_384" type="vector_384" indexed="true" stored="false"/>
  <fieldType name="vector_384" class="solr.DenseVectorField" vectorDimension="384" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_512" type="vector_512" indexed="true" stored="false"/>
  <fieldType name="vector_512" class="solr.DenseVectorField" vectorDimension="512" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_768" type="vector_768" indexed="true" stored="false"/>
  <fieldType name="vector_768" class="solr.DenseVectorField" vectorDimension="768" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_1024" type="vector_1024" indexed="true" stored="false"/>
  <fieldType name="vector_1024" class="solr.DenseVectorField" vectorDimension="1024" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_1536" type="vector_1536" indexed="true" stored="false"/>
  <fieldType name="vector_1536" class="solr.DenseVectorField" vectorDimension="1536" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_2048" type="vector_2048" indexed="true" stored="false"/>
  <fieldType name="vector_2048" class="solr.DenseVectorField" vectorDimension="2048" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_3072" type="vector_3072" indexed="true" stored="false"/>
  <fieldType name="vector_3072" class="solr.DenseVectorField" vectorDimension="3072" vectorEncoding="BYTE" similarityFunction="cosine"/>
  <field name="vector_4096" type="vector_4096" indexed="true" stored="false"/>
  <fieldType name="vector_4096" class="solr.DenseVectorField" vectorDimension="4096" vectorEncoding="BYTE" similarityFunction="cosine"/>
</schema>
