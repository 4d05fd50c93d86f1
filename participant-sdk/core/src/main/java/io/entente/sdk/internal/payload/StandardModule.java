package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the default mapper adds to Jackson, so that ordinary types need no annotations. */
public final class StandardModule extends SimpleModule {
  private static final String NAME = "entente-standard";

  public StandardModule() {
    super(NAME);
    addAbstractTypeMapping(Set.class, LinkedHashSet.class);
    setDeserializerModifier(new CollectionGetters());
    DateModule.addTo(this);
  }

  /** Whether this is the default mapper, whose settings are known. */
  public static boolean isIn(ObjectMapper mapper) {
    return mapper.getRegisteredModuleIds().contains(NAME);
  }

  @Override
  public Object getTypeId() {
    return NAME;
  }

  @Override
  public void setupModule(SetupContext context) {
    super.setupModule(context);
    context.appendAnnotationIntrospector(new PlainClasses());
  }
}
